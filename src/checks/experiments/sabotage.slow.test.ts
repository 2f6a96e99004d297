import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { replaySteps, sharedBrowser } from "../../../test/support/browser.ts";
import { Experiment } from "../../domain/checks/effects.ts";

const shared = sharedBrowser();
const replay = (site, steps, options) =>
  replaySteps(shared.browser, site, steps, { experiments: () => Experiment.options, patienceMs: 1500, ...options });

const add = { do: "click", target: "#add", proves: true };
const shows = (contains, target = "#list") => ({ expect: "text", target, contains });
const [reload, restart] = [{ do: "reload" }, { do: "restart" }];

const page = (onclick, list = "", script = "") =>
  `<!doctype html><h1>Notes</h1><p id=list>${list}</p><button id=add onclick="${onclick}">Add</button>
  <form method=post action=/form><button id=send>Send</button></form><script>${script}</script>`;
const html = (response, body) => response.setHeader("content-type", "text/html").end(body);

/** A list that the server keeps, and draws into the page. */
const notes = (onclick, routes = {}, script = "") => ({
  "/": (_, response, { disk }) => html(response, page(onclick, disk.note, script)),
  "/notes": async (request, response, { disk }) =>
    response.end(Object.assign(disk, { note: await text(request) }).note),
  ...routes,
});
const post = (path, body = "Rye") => `fetch('${path}', { method: 'POST', body: '${body}' })`;
const DRAW = ".then((answer) => answer.text()).then((text) => list.textContent = text)";

/** A WebSocket that keeps each short text message, and sends it back. */
function echo({ headers, socket }, _, state) {
  const key = `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  const accept = createHash("sha1").update(key).digest("base64");
  socket.write(
    `HTTP/1.1 101 OK\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
  );
  socket.removeAllListeners("data").on("data", (frame) => {
    if (frame[0] !== 0x81) return socket.destroy();
    const note = frame.subarray(6).map((byte, index) => byte ^ frame[2 + (index % 4)]);
    state.disk.note = String(note);
    socket.write(Buffer.from([0x81, note.length, ...note]));
  });
}

const WRITERS = {
  "a fetch whose answer is drawn": notes(post("/notes") + DRAW),
  "one address for reads and writes": notes("", {
    "/": page(`${post("/rpc")}.then(() => list.textContent = 'Rye')`, "", post("/rpc", "list") + DRAW),
    async "/rpc"(request, response, { disk }) {
      const body = await text(request);
      response
        .writeHead(body === "list" ? 200 : 201)
        .end(body === "list" ? disk.note : Object.assign(disk, { note: body }).note);
    },
  }),
  XHR: notes(
    "with (new XMLHttpRequest()) { open('PUT', '/notes'); onload = () => list.textContent = 'Rye'; send('Rye') }",
  ),
  "a form": notes("send.click()", {
    "/form": (_, response, { disk }) =>
      html(response, page("", Object.assign(disk, { note: "Rye" }).note, "history.replaceState(0, '', '/')")),
  }),
  "a WebSocket": notes(
    "socket.send('Rye')",
    { "/socket": echo },
    "socket = new WebSocket('/socket'); socket.onmessage = ({ data }) => list.textContent = data",
  ),
};

describe.concurrent("a dropped write", () => {
  test.each(Object.keys(WRITERS))("tells a check of the screen from a check of the server: %s", async (name) => {
    const lazy = await replay(WRITERS[name], [add, shows("Rye")]);
    expect(lazy).toMatchObject({ status: "vacuous", problem: { step: 1 } });
    expect(lazy.problem.message).toMatch(/never reaches the server.*Reload after the action/);
    const honest = await replay(WRITERS[name], [add, shows("Rye"), reload, shows("Rye")]);
    expect(honest).toEqual({ status: "passed", survived: ["control", "dropped-write"] });
  });

  test("includes a save that is put off", async () => {
    const site = notes(`list.textContent = 'Rye'; setTimeout(() => ${post("/notes")}, 1500)`);
    expect((await replay(site, [add, shows("Rye"), reload, shows("Rye")])).survived).toContain("dropped-write");
  });

  test.each([
    ["a refusal", (_, response) => response.writeHead(422).end("Rye is taken")],
    ["a POST that only reads", (_, response) => response.end("Rye")],
    [
      "a sign-in",
      (_, response, { disk }) =>
        response.setHeader("set-cookie", "sid=1").end(Object.assign(disk, { note: "Rye" }).note),
    ],
  ])("does not fault %s", async (_, handler) => {
    const site = notes(post("/enter") + DRAW, { "/enter": handler });
    expect(await replay(site, [add, shows("Rye")])).toEqual({ status: "passed", survived: ["control"] });
  });

  test("does not fault a check whose later write carries the same data", async () => {
    const site = notes(post("/notes") + DRAW);
    const steps = [add, shows("Rye"), { do: "click", target: "#add" }, reload, shows("Rye")];
    expect((await replay(site, steps)).status).toBe("passed");
  });
});

describe.concurrent("kept data", () => {
  const keeps = (place) => ({ keeps: () => place });
  const kept = [add, shows("Rye"), restart, shows("Rye")];

  test("is not proved by what fresh data shows as well", async () => {
    const { status, problem } = await replay(
      notes("list.textContent = 'Rye'"),
      [add, shows("Rye"), restart, shows("Notes", "h1")],
      keeps("server"),
    );
    expect({ status, step: problem.step }).toEqual({ status: "vacuous", step: 3 });
    expect(problem.message).toContain("on fresh data");
  });

  test("is not proved by what an earlier step made", async () => {
    const site = notes(
      "document.querySelector('h1').textContent = 'Pinned'",
      {},
      `send.onclick = () => !${post("/notes")}`,
    );
    const steps = [{ do: "click", target: "#send" }, add, shows("Pinned", "h1"), restart, shows("Rye")];
    expect((await replay(site, steps, keeps("server"))).problem.message).toContain("without the action under test");
  });

  const database = (then) =>
    `with (indexedDB.open('app')) { onupgradeneeded = () => result.createObjectStore('notes'); onsuccess = () => { const notes = result.transaction('notes', 'readwrite').objectStore('notes'); ${then} } }`;
  test.each([
    ["localStorage", "localStorage.note = 'Rye'", "list.textContent = localStorage.note"],
    ["sessionStorage", "sessionStorage.note = 'Rye'", "list.textContent = sessionStorage.note"],
    ["a cookie", "document.cookie = 'note=Rye'", "list.textContent = document.cookie"],
    [
      "IndexedDB",
      database("notes.put('Rye', 1)"),
      database("notes.get(1).onsuccess = ({ target }) => list.textContent = target.result"),
    ],
  ])("in %s counts only where the browser may keep it", async (_, save, load) => {
    const site = notes(`list.textContent = 'Rye'; ${save}`, {}, load);
    const { problem } = await replay(site, kept, keeps("server"));
    expect(problem).toMatchObject({ cause: "expectation", step: 4 });
    expect(problem.message).toContain("emptied the browser's storage");
    expect(await replay(site, kept, keeps("anywhere"))).toEqual({
      status: "passed",
      survived: ["control", "fresh-data"],
    });
  });

  test.each([
    ["a cookie", "", "true"],
    ["localStorage", ".then(() => localStorage.me = 1)", "localStorage.me"],
    ["sessionStorage", ".then(() => sessionStorage.me = 1)", "sessionStorage.me"],
  ])("on the server survives it all, behind a sign-in held in %s", async (_, remember, isSignedIn) => {
    const script = `send.onclick = () => !${post("/login")}${remember}; if (${isSignedIn}) fetch('/mine')${DRAW}`;
    const site = notes(post("/notes") + DRAW, {
      "/": page(post("/notes") + DRAW, "", script),
      "/login": (_, response) => response.setHeader("set-cookie", "sid=1").end(),
      "/mine": ({ headers }, response, { disk }) => response.end(headers.cookie && disk.note),
    });
    expect(await replay(site, [{ do: "click", target: "#send" }, ...kept], keeps("server"))).toEqual({
      status: "passed",
      survived: ["control", "fresh-data", "dropped-write", "empty-browser"],
    });
  });
});
