import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path


def connect():
    # FastAPI may open a connection on one thread and use it on another.
    db = sqlite3.connect(Path(os.environ["DATA_DIR"], "app.db"), check_same_thread=False)
    db.row_factory = lambda cursor, row: dict(zip((column[0] for column in cursor.description), row))
    return closing(db)


@contextmanager
def transaction():
    with connect() as db, db:
        db.execute("PRAGMA foreign_keys = ON")
        yield db


def run_script(sql):
    # Foreign keys stay off, so that rebuilding a table does not delete the rows that refer to it.
    with connect() as db:
        db.executescript(f"BEGIN; {sql}; COMMIT")
