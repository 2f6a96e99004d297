// An app with five features that only look as if they work, and its twin in which they do.
import { MANIFEST } from "./counter.ts";

const server = (works) => `
const fs = require("fs");
const file = process.env.DATA_DIR + "/board.json";
const board = ${works} && fs.existsSync(file) ? JSON.parse(fs.readFileSync(file)) : { notes: [], tasks: [], archived: 0 };

function mail(to, done) {
  const lines = ["HELO board", "MAIL FROM:<board@example.com>", "RCPT TO:<" + to + ">", "DATA",
    "To: " + to + "\\r\\nSubject: Join the board\\r\\n\\r\\nWelcome.\\r\\n.", "QUIT"];
  const socket = require("net").connect(process.env.SMTP_PORT, process.env.SMTP_HOST);
  socket.on("data", () => lines.length > 0 && socket.write(lines.shift() + "\\r\\n")).on("close", done);
}

require("http").createServer((request, response) => {
  const [, name, value] = request.url.split("/");
  if (request.method === "GET") {
    response.setHeader("content-type", "text/html");
    return response.end(fs.readFileSync("index.html", "utf8").replace("BOARD", JSON.stringify(board)));
  }
  if (name === "invite") return mail(value, () => response.end("{}"));
  if (name === "archive" && !${works}) return response.writeHead(500).end("{}");
  if (name === "archive") board.archived += 2;
  else board[name].push(value);
  fs.writeFileSync(file, JSON.stringify(board));
  response.end("{}");
}).listen(process.env.PORT, "127.0.0.1");`;

const page = (works) => `<!doctype html><html lang=en><title>Board</title><main><h1>Board</h1>
<p id=notes></p><p id=tasks></p><p id=archived></p><p id=toast></p>
<button id=note>Note</button><button id=task>Task</button><button id=invite>Invite</button>
<button id=csv>Export CSV</button><button id=archive>Archive</button></main>
<script>
const board = BOARD, works = ${works};
const post = (path) => fetch(path, { method: "POST" });
if (!works) board.notes = JSON.parse(localStorage.notes ?? "[]");
function show() {
  notes.textContent = "Notes: " + board.notes;
  tasks.textContent = "Tasks: " + board.tasks;
  archived.textContent = board.archived + " archived";
}
note.onclick = async () => {
  board.notes.push("Milk");
  if (works) await post("/notes/Milk");
  else localStorage.notes = JSON.stringify(board.notes);
  show();
};
task.onclick = async () => { await post("/tasks/Sweep"); board.tasks.push("Sweep"); show(); };
invite.onclick = async () => { if (works) await post("/invite/ann@example.com"); toast.textContent = "Invited"; };
archive.onclick = async () => { await post("/archive"); toast.textContent = "Archived"; };
if (works) csv.onclick = () =>
  Object.assign(document.createElement("a"), { download: "board.csv", href: URL.createObjectURL(new Blob(["note\\n" + board.notes])) }).click();
show();
</script>`;

export const boardFiles = (works) => ({
  "whetstone-app.yaml": MANIFEST,
  "server.js": server(works),
  "index.html": page(works),
});
