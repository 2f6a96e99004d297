from pathlib import Path

from fastapi import FastAPI, HTTPException
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from .db import run

app = FastAPI()


class Item(BaseModel):
    name: str
    quantity: int = 1


@app.get("/api/health")
def health():
    return {"ok": True}


@app.get("/api/shelves/{shelf}")
def list_items(shelf: str):
    return run("SELECT id, name, quantity FROM items WHERE shelf = ? ORDER BY id", shelf)


@app.post("/api/shelves/{shelf}", status_code=201)
def add_item(shelf: str, item: Item):
    if not item.name.strip():
        raise HTTPException(422, "Give it a name.")
    return run("INSERT INTO items (shelf, name, quantity) VALUES (?, ?, ?)", shelf, item.name, item.quantity)


@app.put("/api/items/{id}")
def change_item(id: int, item: Item):
    return run("UPDATE items SET name = ?, quantity = ? WHERE id = ?", item.name, item.quantity, id)


@app.delete("/api/items/{id}")
def remove_item(id: int):
    return run("DELETE FROM items WHERE id = ?", id)


app.mount("/", StaticFiles(directory=Path(__file__).parent.parent / "frontend" / "dist", html=True))
