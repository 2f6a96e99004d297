import { join } from "node:path";
import express from "express";
import { db } from "./db.js";

const FRONTEND = join(import.meta.dirname, "../frontend/dist");
const app = express().use(express.json());

app.get("/api/health", (_request, response) => response.json({ ok: true }));

app.get("/api/notes", (_request, response) =>
  response.json(db.prepare("SELECT id, text FROM notes ORDER BY id").all()),
);

app.post("/api/notes", (request, response) => {
  const text = String(request.body?.text ?? "").trim();
  if (!text) return response.status(422).json({ detail: "Write something first." });
  const { lastInsertRowid } = db.prepare("INSERT INTO notes (text) VALUES (?)").run(text);
  response.status(201).json({ id: lastInsertRowid, text });
});

// Keep these last: they answer whatever no route above them did.
app.use("/api", (_request, response) => response.status(404).json({ detail: "Not found." }));
app.use(express.static(FRONTEND));
app.use((_request, response) => response.sendFile("index.html", { root: FRONTEND }));

app.listen(Number(process.env.PORT), "127.0.0.1");
