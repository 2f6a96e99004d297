from pathlib import Path

from .db import run_script, transaction


def migrate():
    """Applies each new file of migrations/ in order, wholly or not at all."""
    run_script("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)")
    with transaction() as db:
        applied = {row["name"] for row in db.execute("SELECT name FROM migrations")}
    for file in sorted(Path(__file__).with_name("migrations").glob("*.sql")):
        if file.name not in applied:
            name = file.name.replace("'", "''")
            run_script(f"{file.read_text('utf-8')}\n; INSERT INTO migrations VALUES ('{name}')")
