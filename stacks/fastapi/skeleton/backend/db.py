import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def transaction():
    # FastAPI may open a connection on one thread and use it on another.
    path = Path(os.environ["DATA_DIR"], "app.db")
    with closing(sqlite3.connect(path, check_same_thread=False)) as db, db:
        db.row_factory = lambda cursor, row: dict(zip((column[0] for column in cursor.description), row))
        db.execute("PRAGMA foreign_keys = ON")
        yield db


def create_tables():
    with transaction() as db:
        db.executescript(Path(__file__).with_name("schema.sql").read_text())
