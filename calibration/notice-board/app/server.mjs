import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const store = `${process.env.DATA_DIR}/notices.json`;
let notices = [
  { id: "1", text: "Bins go out on Monday", pinned: false },
  { id: "2", text: "The lift is mended", pinned: false },
];
if (existsSync(store)) {
  notices = JSON.parse(readFileSync(store, "utf8")).map(({ id, text, pinned }) => ({ id, text, pinned }));
}

function act(action, { id, text }) {
  const notice = notices.find((each) => each.id === id);
  const hasText = typeof text === "string" && text.trim() !== "";
  if (action === "post" && hasText) notices.push({ id: crypto.randomUUID(), text, pinned: false });
  if (action === "edit" && notice && hasText) notice.text = text;
  if (action === "pin" && notice) notice.pinned = !notice.pinned;
  if (action === "delete") notices = notices.filter((each) => each.id !== id);
  if (action !== "list") writeFileSync(store, JSON.stringify(notices));
  return notices;
}

const server = createServer(async (request, response) => {
  if (request.method === "POST") {
    const details = await json(request).catch(() => null);
    return response.end(JSON.stringify(act(request.url.replace("/api/", ""), details ?? {})));
  }
  const isScript = request.url === "/app.js";
  response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
  response.end(readFileSync(isScript ? "app.js" : "index.html"));
});
server.listen(process.env.PORT, "127.0.0.1");
