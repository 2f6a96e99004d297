from .db import create_tables, transaction
from .notes import add_note

create_tables()
with transaction() as db:
    add_note(db, "A sample note")
