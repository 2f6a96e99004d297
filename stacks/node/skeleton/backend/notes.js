import { z } from "zod";
import { db } from "./db.js";
import { refuse, Text } from "./errors.js";

export const NewNote = z.object({ text: Text });

export const listNotes = () => db.prepare("SELECT id, text FROM notes WHERE NOT deleted ORDER BY id").all();

export const addNote = ({ text }) => db.prepare("INSERT INTO notes (text) VALUES (?) RETURNING id, text").all(text)[0];

export function setDeleted(id, deleted) {
  const { changes } = db.prepare("UPDATE notes SET deleted = ? WHERE id = ?").run(Number(deleted), id);
  if (!changes) throw refuse(404, "There is no such note.");
}
