from pathlib import Path

from fastapi import FastAPI, HTTPException
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from . import notes
from .assistant import Question, Tool, answer
from .migrate import migrate
from .web import Db, Text, refusal

migrate()
app = FastAPI()
app.add_exception_handler(RequestValidationError, lambda _, error: JSONResponse(refusal(error.errors()), 422))


@app.get("/api/health")
def health(db: Db):
    db.execute("SELECT 1")
    return {"ok": True}


class NewNote(BaseModel):
    text: Text


@app.get("/api/notes")
def list_notes(db: Db):
    return notes.list_notes(db)


@app.post("/api/notes", status_code=201)
def add_note(db: Db, note: NewNote):
    return notes.add_note(db, note.text)


@app.delete("/api/notes/{id}", status_code=204)
def delete_note(db: Db, id: int):
    if not notes.set_deleted(db, id, True):
        raise HTTPException(404, "There is no such note.")


@app.post("/api/notes/{id}/restore", status_code=204)
def restore_note(db: Db, id: int):
    if not notes.set_deleted(db, id, False):
        raise HTTPException(404, "There is no such note.")


@app.post("/api/assistant")
def assistant(question: Question):
    tools = {"add_note": Tool("Adds a note.", NewNote, add_note, "Added a note")}
    return answer(question, "You keep the user's notes.", tools)


# Keep this last: it answers whatever no route above it did.
@app.get("/api/{path:path}", include_in_schema=False)
def not_found():
    raise HTTPException(404)


app.frontend("/", directory=Path(__file__).parent.parent / "frontend/dist", fallback="index.html", check_dir=False)
