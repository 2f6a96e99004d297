import { db } from "./db.js";

db.prepare("INSERT INTO notes (text) VALUES (?)").run("A sample note");
