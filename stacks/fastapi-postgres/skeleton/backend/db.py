import os
from pathlib import Path

import psycopg
from psycopg.rows import dict_row


def transaction():
    return psycopg.connect(os.environ["DATABASE_URL"], row_factory=dict_row)


def create_tables():
    with transaction() as db:
        db.execute(Path(__file__).with_name("schema.sql").read_text())
