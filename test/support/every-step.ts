import { createRequire } from "node:module";
import { Check } from "../../src/domain/checks/check.ts";
import { Steps } from "../../src/domain/checks/steps.ts";
import { steps } from "./browser-steps.ts";
import { SITUATIONS } from "./situations.ts";

export const FORM = `<h1 style="text-transform:uppercase">Order</h1><p id=out>idle</p>
<label>Email <input id=email></label><input placeholder="Find" onkeyup="out.textContent='key '+event.key">
<select aria-label=Size><option value=s>Small<option value=l>Large</select>
<label><input type=checkbox style="display:none" onchange="add.disabled=!this.checked">Agree</label>
<button id=add disabled onclick="out.textContent='one'">Add</button><button onclick="out.textContent='all'">Add all</button>
<button hidden>Add</button><iframe height=40 srcdoc="<button onclick=&quot;parent.out.textContent='framed'&quot;>Inner</button>"></iframe>
<div id=pad style="width:200px;height:40px;color:red" title="Pad" ondblclick="out.textContent='double'"
  onclick="out.textContent=event.offsetX+(event.shiftKey?' shift':'')"></div>
<style>li button{display:none} li:hover button{display:inline}</style>
<ul><li><span>Milk powder</span> <button onclick="this.parentNode.remove()">Delete</button>
<li><span>Milk</span> <button onclick="this.parentNode.remove()">Delete</button></ul>
<div id=list style="height:40px;overflow:auto" onscroll="out.textContent='scrolled'"><p style="height:900px">Long</div>`;

const PAGES = {
  "/form": FORM,
  ...Object.fromEntries(Object.values(SITUATIONS).map(({ path, page }) => [path, page])),
  "/": `<p id=total>Total: $1,200.50</p><button onclick="total.textContent='Total: $1,202.50'">More</button>
    <input id=note><p id=late>waiting</p><a href=/form>Form</a><p id=day></p><script>
    note.value = localStorage.note ?? ""; day.textContent = new Date().toISOString().slice(0, 10);
    note.oninput = () => { clearTimeout(window.saving); saving = setTimeout(() => localStorage.note = note.value, 900) };
    setTimeout(() => late.textContent = "rang", 25 * 60000)</script>`,
  "/files": `<p id=out>idle</p><button id=ask onclick="out.textContent=prompt('Name?')+confirm('Sure?')">Ask</button>
    <input type=file hidden id=file onchange="out.textContent=this.files[0].type"><a download=list.csv href="data:text/csv,a%2Cb">Export</a>
    <button id=copy onclick="navigator.clipboard.writeText('copied')">Copy</button>`,
  "/studio": `<canvas id=c width=200 height=100 onmousemove="event.buttons&&this.getContext('2d').fillRect(event.offsetX-4,event.offsetY-4,8,8)"></canvas>
    <p id=card draggable=true style="width:80px">Card</p><div id=done style="height:80px" ondragover="return false" ondrop="this.append(card)">Done</div>
    <button id=listen onclick="listen()">Listen</button><button id=stop onclick="audio.close()">Stop</button><script>
    onkeydown = () => card.style.marginLeft = "30px";
    async function listen() { audio = new AudioContext();
      audio.createMediaStreamSource(await navigator.mediaDevices.getUserMedia({ audio: true })).connect(audio.destination) }</script>`,
};

const DATABASE = `import { createRequire } from "node:module";
const { Database } = createRequire(import.meta.url)(${JSON.stringify(createRequire(import.meta.url).resolve("node-sqlite3-wasm"))});
export const db = new Database(process.env.DATA_DIR + "/app.db");`;

/** An app that keeps items in SQLite, in memory and in a file beside its source. */
export const APP = {
  "whetstone-app.yaml": `services:
  web: { install: echo installed >> installs.txt, seed: node seed.mjs, start: node server.mjs }
database: app.db`,
  "pages.json": JSON.stringify(PAGES),
  "db.mjs": DATABASE,
  "seed.mjs": `import { db } from "./db.mjs"; db.exec("create table items (name); insert into items values ('Seed')")`,
  "server.mjs": `import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { db } from "./db.mjs";
const pages = JSON.parse(readFileSync("pages.json"));
let inMemory = 0;
createServer(async (request, response) => {
  if (request.url === "/ask") {
    const headers = { "x-api-key": process.env.ANTHROPIC_API_KEY, "anthropic-version": "2023-06-01" };
    const body = JSON.stringify({ model: "claude-opus-5-6", max_tokens: 4000, messages: [{ role: "user", content: "Hi" }] });
    return response.end(await (await fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", headers, body })).text());
  }
  if (request.url === "/key") return response.end(String("ANTHROPIC_API_KEY" in process.env));
  if (request.url === "/invite") {
    const smtp = (await import("node:net")).connect(process.env.SMTP_PORT, process.env.SMTP_HOST);
    const lines = ["HELO a", "MAIL FROM:<a@example.com>", "RCPT TO:<b@example.com>", "DATA", ["Subject: Hi", "", process.env.WEB_URL + "/marked", "."].join("\\r\\n"), "QUIT"];
    return smtp.on("data", () => lines.length && smtp.write(lines.shift() + "\\r\\n")).on("close", () => response.end());
  }
  if (request.url === "/marked") return response.setHeader("content-type", "text/html").end('<p lang=' + request.headers["accept-language"].slice(0, 2) + ' data-testid="total-Ann B">7');
  if (request.url !== "/items") return response.setHeader("content-type", "text/html").end("<!doctype html>" + pages[request.url]);
  if (request.method === "POST") {
    db.run("insert into items values (?)", (await json(request)).name);
    appendFileSync("beside.txt", "x");
    inMemory++;
    response.statusCode = 201;
  }
  const facts = { inMemory, beside: existsSync("beside.txt"), installs: readFileSync("installs.txt", "utf8"), leaked: process.env.DATABASE_URL ?? "" };
  response.end(JSON.stringify({ items: db.all("select * from items"), ...facts }));
}).listen(process.env.PORT, "127.0.0.1");`,
};

export const SETUPS = {
  "an item": Steps.parse(steps`
    do: api, path: /items
    expect: json, equals: { items: [{ name: Seed }], inMemory: 0, beside: false, installs: "installed\n", leaked: "" }
    do: api, service: web, path: /items, json: { name: "Rye \${unique}" }
    expect: status, equals: 201
    do: capture, as: page, at: items.1.name`),
};

const check = (title, list, use) => Check.parse({ title, steps: list, use });

/** Between them, these hold every kind of step and every rule for targets. */
export const PASSING = [
  ...Object.entries(SITUATIONS).map(([title, situation]) => check(title, situation.steps)),
  check(
    "no model key until the next start",
    steps`
    do: restart, modelKey: false
    do: api, path: /key
    expect: json, equals: false
    do: restart
    do: api, path: /key
    expect: json, equals: true`,
  ),
  check(
    "a scripted model, a mail and a test id",
    steps`
    do: model, replies: [{ text: Hello }]
    do: api, path: /ask, proves: true
    expect: json, at: content.1.text, equals: Hello
    do: api, path: /invite
    expect: mail, to: b@example.com, count: 1, contains: marked
    expect: mail, count: 2, not: true
    do: user, name: ana, path: /marked, locale: es
    expect: attribute, target: p, name: lang, equals: es
    do: mail, subject: Hi
    expect: text, target: 'testid="total-Ann B"', equals: 7`,
  ),
  check(
    "forms",
    steps`
    do: goto, path: /form
    expect: text, target: h1, equals: ORDER
    do: fill, target: label=email, value: ann
    do: type, target: 'textbox "Email"', value: "@example.com"
    expect: focused, target: "#email"
    do: press, key: backspace, times: 4
    expect: value, target: "#email", matches: example$
    do: press, target: placeholder=Find, key: down
    expect: text, target: "#out", contains: KEY arrowdown
    do: select, target: 'role=combobox[name="Size"]', value: Large
    expect: value, target: label=Size, equals: l
    expect: enabled, target: "#add", equals: false
    do: tick, target: label=Agree, proves: true
    expect: checked, target: label=Agree
    do: click, target: text=Add
    expect: text, target: "#out", equals: one
    do: click, target: 'role=button[name="Inner"]'
    expect: text, target: "#out", equals: framed
    do: click, target: title=Pad, at: [25%, 10], keys: [Shift]
    expect: text, target: "#out", equals: 50 shift
    do: click, target: "#pad", double: true
    expect: text, target: "#out", equals: double
    expect: attribute, target: "#pad", name: hidden, not: true
    expect: style, target: "#pad", name: color, equals: "rgb(255, 0, 0)"
    expect: box, target: "#pad", of: width, equals: 200
    do: click, target: 'row=Milk >> role=button[name="Delete"]'
    expect: absent, target: 'text="Milk"'
    do: hover, target: li >> nth=0
    expect: present, target: text=Delete
    expect: count, target: li, below: 2
    do: scroll, target: "#list", by: [0, 200]
    expect: text, target: "#out", equals: scrolled
    do: resize, width: 375
    expect: box, target: h1, of: width, below: 376
    expect: no-errors`,
  ),
  check(
    "values, a debounced save, tabs, users and the clock",
    steps`
    do: capture, as: total, target: "#total"
    do: click, target: button
    expect: text, target: "#total", above: "\${total+1.9}", below: "\${total+2.1}"
    expect: text, target: "#day", matches: "\${today}|\${today-1}"
    do: fill, target: "#note", value: "\${unique} \${7*7}"
    do: reload
    expect: value, target: "#note", matches: '^[a-z]{8} .{6}$', contains: "\${unique}"
    do: clock, advance: 25m
    expect: text, target: "#late", equals: rang
    do: click, target: text=Form
    expect: url, equals: /form
    do: back
    do: tab, name: second, path: /
    expect: value, target: "#note", contains: "\${unique}"
    do: user, name: bob
    expect: value, target: "#note", equals: ""`,
  ),
  check(
    "dialogs, files and the clipboard",
    steps`
    do: goto, path: /files
    do: click, target: "#ask"
    do: dialog, value: Ann
    do: dialog, accept: false
    expect: dialog, contains: sure
    expect: text, target: "#out", equals: Annfalse
    do: upload, target: "#file", name: a.jpg, picture: { color: red }
    expect: text, target: "#out", equals: image/jpeg
    do: click, target: text=Export
    expect: download, name: "*.csv", equals: "a,b"
    do: click, target: "#copy"
    expect: clipboard, equals: copied`,
  ),
  check(
    "canvas and sound",
    steps`
    do: goto, path: /studio
    do: draw, target: "#c", points: [[10, 10], [60, 10]]
    expect: pixel, target: "#c", at: [35, 10], color: black
    expect: changed, target: "#c"
    expect: unchanged, target: "#c", region: [50%, 0, 50%, 100%]
    do: drag, target: "#card", to: "#done"
    expect: present, target: "#done #card"
    do: hold, key: ArrowRight, ms: 50
    expect: moved, target: "#card", direction: right, atLeast: 20
    do: microphone, hz: 660
    do: click, target: "#listen"
    expect: sound, hz: 660
    do: click, target: "#stop"
    do: wait, ms: 10
    expect: silence`,
  ),
  ...["first", "second"].map((turn) =>
    check(
      `the ${turn} to store data starts afresh`,
      steps`
      do: restart
      do: api, path: /items
      expect: json, contains: { inMemory: 0, beside: true }
      expect: sql, query: select name from items, equals: [{ name: Seed }, { name: "\${page}" }]`,
      "an item",
    ),
  ),
];

export const FAILING = check(
  "data kept in memory survives a restart",
  steps`
  do: restart
  do: api, path: /items
  expect: json, at: inMemory, equals: 1`,
  "an item",
);
