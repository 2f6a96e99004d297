from .db import transaction
from .migrate import migrate
from .notes import add_note

migrate()
with transaction() as db:
    add_note(db, "A sample note")
