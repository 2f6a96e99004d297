import os
import sqlite3
from contextlib import closing
from pathlib import Path


def run(sql, *values):
    with closing(sqlite3.connect(Path(os.environ["DATA_DIR"], "app.db"))) as db, db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, values)]
