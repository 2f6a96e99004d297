def list_notes(db):
    return db.execute("SELECT id, text FROM notes ORDER BY id").fetchall()


def add_note(db, text):
    return db.execute("INSERT INTO notes (text) VALUES (?) RETURNING id, text", (text,)).fetchone()
