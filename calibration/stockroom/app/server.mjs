import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const PAGE_SIZE = 3;
const FILE = `${process.env.DATA_DIR}/stock.json`;
const OPENING = Object.entries({ Nails: 40, Screws: 4, Hooks: 12, Twine: 0, Wax: 5 });
const stock = existsSync(FILE)
  ? JSON.parse(readFileSync(FILE, "utf8"))
  : { lastId: 5, items: OPENING.map(([name, quantity], index) => ({ id: index + 1, name, quantity })) };

const INVALID = [422, { error: "Give a name, and a whole quantity of zero or more." }];
const isValid = ({ name, quantity }) =>
  typeof name === "string" && name.trim() && Number.isInteger(quantity) && quantity >= 0;

function stored(status, item) {
  writeFileSync(FILE, JSON.stringify(stock));
  return [status, item];
}

function collection(method, url, { name, quantity }) {
  if (method === "GET") {
    const first = (Number(url.searchParams.get("page") ?? 1) - 1) * PAGE_SIZE;
    if (!Number.isInteger(first / PAGE_SIZE) || first < 0) return [422, { error: "Pages count from 1." }];
    return [200, stock.items.slice(first, first + PAGE_SIZE)];
  }
  if (method !== "POST") return [405, { error: "Use GET or POST." }];
  if (!isValid({ name, quantity })) return INVALID;
  stock.items.push({ id: ++stock.lastId, name, quantity });
  return stored(201, stock.items.at(-1));
}

function route(method, url, body) {
  if (url.pathname === "/api/items") return collection(method, url, body);
  const id = url.pathname.match(/^\/api\/items\/(\w+)$/)?.[1];
  const item = stock.items.find((each) => String(each.id) === id);
  if (id === "low") return [200, stock.items.filter(({ quantity }) => quantity < 5)];
  if (!item) return [404, { error: "There is no such item." }];
  if (method === "DELETE") return stored(200, stock.items.splice(stock.items.indexOf(item), 1)[0] ?? item);
  if (method !== "PATCH") return [200, item];
  const changed = { name: body.name ?? item.name, quantity: body.quantity ?? item.quantity };
  if (!isValid(changed)) return INVALID;
  return stored(200, Object.assign(item, changed));
}

createServer(async (request, response) => {
  const url = new URL(request.url, "http://app");
  const page = { "/": ["index.html", "text/html"], "/app.js": ["app.js", "text/javascript"] }[url.pathname];
  if (page) return response.writeHead(200, { "content-type": page[1] }).end(readFileSync(page[0]));
  const body = await json(request).catch(() => null);
  const [status, reply] = route(request.method, url, body ?? {});
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
}).listen(process.env.PORT, "127.0.0.1");
