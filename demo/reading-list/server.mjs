import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

const file = join(process.env.DATA_DIR, "books.json");
const samples = [
  { title: "The Left Hand of Darkness", finished: true },
  { title: "Middlemarch", finished: false },
  { title: "Things Fall Apart", finished: false },
];
const books = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : samples;
const save = () => writeFileSync(file, JSON.stringify(books));
const find = (title) => books.find((book) => book.title.toLowerCase() === title.toLowerCase());

async function answer(request) {
  if (request.method === "GET") return { books };
  const { title: typed = "", finished } = await json(request);
  const title = String(typed).trim();
  const book = find(title);
  if (request.method === "PATCH" && book) {
    book.finished = Boolean(finished);
    return { books };
  }
  if (!title) return { books, problem: "Write a title first." };
  if (book) return { books, problem: `${book.title} is already on the card.` };
  books.push({ title, finished: false });
  save();
  return { books };
}

createServer(async (request, response) => {
  if (request.url !== "/books") {
    response.setHeader("content-type", "text/html; charset=utf-8");
    return response.end(readFileSync(new URL("index.html", import.meta.url)));
  }
  const reply = await answer(request).catch(() => ({ books, problem: "That request made no sense." }));
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify(reply));
}).listen(process.env.PORT, "127.0.0.1");
