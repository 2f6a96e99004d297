from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException
from fastapi.responses import FileResponse
from pydantic import BaseModel

from . import notes
from .db import create_tables, transaction

FRONTEND = Path(__file__).resolve().parent.parent / "frontend" / "dist"

create_tables()
app = FastAPI()


def connection():
    with transaction() as db:
        yield db


# With this scope the transaction commits before the response is sent, not after.
Db = Annotated[Any, Depends(connection, scope="function")]


class NewNote(BaseModel):
    text: str


@app.get("/api/health")
def health():
    return {"ok": True}


@app.get("/api/notes")
def list_notes(db: Db):
    return notes.list_notes(db)


@app.post("/api/notes", status_code=201)
def add_note(note: NewNote, db: Db):
    if not note.text.strip():
        raise HTTPException(422, "Write something first.")
    return notes.add_note(db, note.text.strip())


# Keep this last: it answers whatever no route above it did.
@app.get("/{path:path}", include_in_schema=False)
def frontend(path: str):
    if path.startswith("api/"):
        raise HTTPException(404)
    file = (FRONTEND / path).resolve()
    return FileResponse(file if file.is_relative_to(FRONTEND) and file.is_file() else FRONTEND / "index.html")
