import os

import psycopg
from psycopg.rows import dict_row


def transaction():
    return psycopg.connect(os.environ["DATABASE_URL"], row_factory=dict_row)


def run_script(sql):
    with transaction() as db:
        db.execute(sql)
