def list_notes(db):
    return db.execute("SELECT id, text FROM notes WHERE NOT deleted ORDER BY id").fetchall()


def add_note(db, text):
    return db.execute("INSERT INTO notes (text) VALUES (%s) RETURNING id, text", (text,)).fetchone()


def set_deleted(db, id, deleted):
    return db.execute("UPDATE notes SET deleted = %s WHERE id = %s", (deleted, id)).rowcount > 0
