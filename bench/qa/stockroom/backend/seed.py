from .db import run

run("CREATE TABLE items (id INTEGER PRIMARY KEY, shelf TEXT, name TEXT, quantity INTEGER)")
for shelf in ["Tools", "Paint", "Timber", "Garden", "Lights", "Fixings"]:
    for name, quantity in [("Medium", 5), ("Small", 0), ("Large", 12)]:
        run("INSERT INTO items (shelf, name, quantity) VALUES (?, ?, ?)", shelf, f"{name} box", quantity)
