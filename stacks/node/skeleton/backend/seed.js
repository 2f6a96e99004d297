import { addNote } from "./notes.js";

addNote({ text: "A sample note" });
