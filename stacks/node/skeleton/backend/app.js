import { join } from "node:path";
import express from "express";
import { assistant } from "./assistant.js";
import { db } from "./db.js";
import { refusal, refuse } from "./errors.js";
import { addNote, listNotes, NewNote, setDeleted } from "./notes.js";

const FRONTEND = join(import.meta.dirname, "../frontend/dist");

export const app = express().use(express.json({ limit: "5mb" }));

app.get("/api/health", (_, res) => res.json({ ok: Boolean(db.prepare("SELECT 1").get()) }));

app.get("/api/notes", (_, res) => res.json(listNotes()));
app.post("/api/notes", (req, res) => res.status(201).json(addNote(NewNote.parse(req.body))));
app.delete("/api/notes/:id", (req, res) => res.status(204).end(setDeleted(req.params.id, true)));
app.post("/api/notes/:id/restore", (req, res) => res.status(204).end(setDeleted(req.params.id, false)));

app.post(
  "/api/assistant",
  assistant("You keep the user's notes.", {
    add_note: { description: "Adds a note.", input: NewNote, run: addNote, label: "Added a note" },
  }),
);

// Keep these last: they answer whatever no route above them did.
app.use("/api", (_req, _res, next) => next(refuse(404, "Not found.")));
app.use(express.static(FRONTEND));
app.use((_, res) => res.sendFile("index.html", { root: FRONTEND }));
app.use((error, _req, res, _next) => {
  const { status, ...body } = refusal(error);
  res.status(status).json(body);
});
