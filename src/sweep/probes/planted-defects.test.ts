import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { lines, site, sweeper } from "../../../test/support/sweep-site.ts";

const { run } = sweeper();

const list = (keep) => `<form><input aria-label="Note" required><button>Add</button></form><ul></ul><script>
  const notes = JSON.parse(localStorage.notes ?? "[]");
  const draw = () => (document.querySelector("ul").innerHTML = notes.map((note) => "<li>" + note).join(""));
  document.forms[0].onsubmit = (event) => {
    event.preventDefault();
    notes.push(event.target[0].value);
    event.target.reset();
    draw();
    ${keep}
  };
  draw();
</script>`;

describe("planted defects and their twins", () => {
  test("crash: an exception behind a form and a blank page, but not a slow one", async () => {
    const form = (code) => `<form onsubmit="event.preventDefault(); ${code}">
      <input type="email" aria-label="Email" required><input type="date" aria-label="Day" required>
      <select aria-label="Room" required><option value="">Choose<option>Blue</select><button>Book</button></form>`;
    const result = await run(
      site({
        "/": `<a href="/broken">Broken</a> <a href="/sound">Sound</a> <a href="/empty">Empty</a> <a href="/slow">Slow</a>`,
        "/broken": form("this.missing.total = 1"),
        "/sound": form("this.replaceWith('Booked')"),
        "/empty": `<div id="root"></div>`,
        "/slow": `<script>setTimeout(() => document.body.append("Here at last"), 1500)</script>`,
      }),
    );
    expect(lines(result)).toEqual([`error crash /: link "Empty"`, `error crash /broken: button "Book"`]);
    expect(result.findings.find(({ target }) => target.includes("Book")).detail).toMatch(
      /^Open \/, then click the link "Broken", then fill in the form .* "Book"\. Uncaught TypeError/,
    );
  });

  test("dead-control: behind a hash route and a dialog, and one finding for fifty rows", async () => {
    const result = await run(
      site({
        "/": `<a href="#/rows">Rows</a> <a href="#">Pricing</a> <a href="#nowhere">Team</a>
          <button onclick="box.showModal()">Options</button>
          <dialog id="box"><button onclick="console.log('export')">Export</button><button onclick="box.close()">Close</button></dialog>
          <ul id="rows"></ul><script>
            onhashchange = () => {
              if (location.hash !== "#/rows") return;
              rows.innerHTML = "<li><button>Share</button><button onclick='this.after(1)'>Like</button>".repeat(50);
            };
          </script>`,
      }),
    );
    expect(lines(result).map((line) => line.replace(/ \/\S*:/, ""))).toEqual(
      expect.arrayContaining([`error dead-control button "Export"`, `error dead-control button "Share"`]),
    );
    const names = lines(result).map((line) => line.split('"')[1]);
    expect([...new Set(names)].sort()).toEqual(["Export", "Pricing", "Share", "Team"]);
    expect(names).toHaveLength(4);
  });

  test("dead-control: a link to a route that the app does not have", async () => {
    const result = await run(
      site({
        "/": `<a href="/terms">Terms</a> <a href="/about">About</a>`,
        "/about": "We sell 404 hats",
        "*": "<h1>Page not found</h1>",
      }),
    );
    expect(lines(result)).toEqual([`error dead-control /: link "Terms"`]);
  });

  test("stub: an admission, but not a shop's own words", async () => {
    const result = await run(
      site({
        "/": `<button onclick="alert('Not implemented yet')">Import</button>
          <button onclick="out.textContent = 'Reports are coming soon!'">Reports</button>
          <button onclick="out.textContent = 'Three todo items'">Count</button>
          <button onclick="out.textContent = 'Coming soon: Dune'">Coming soon</button><p id="out"></p>`,
      }),
    );
    expect(lines(result).filter((line) => line.startsWith("error"))).toEqual([
      `error stub /: button "Import"`,
      `error stub /: button "Reports"`,
    ]);
  });

  test("lost-on-reload: memory, but not storage, a debounced save, a thank-you or a draft that warns", async () => {
    const result = await run(
      site({
        "/": `<a href="/memory">A</a> <a href="/storage">B</a> <a href="/debounced">C</a> <a href="/contact">D</a>
          <a href="/draft">E</a>`,
        "/memory": list(""),
        "/draft": list("onbeforeunload = (event) => event.preventDefault()"),
        "/storage": list("localStorage.notes = JSON.stringify(notes)"),
        "/debounced": list("setTimeout(() => (localStorage.notes = JSON.stringify(notes)), 900)"),
        "/contact": `<form onsubmit="this.replaceWith('Thanks, ' + this[0].value); return false">
          <input aria-label="Name" required><button>Send</button></form>`,
      }),
    );
    expect(lines(result)).toEqual([`error lost-on-reload /memory: button "Add"`]);
  });

  test("lost-on-reload: a server that forgets, but not one that keeps", async () => {
    const app = (api) => `<input aria-label="Note"><button>Add</button><ul></ul><script>
      const show = (note) => document.querySelector("ul").insertAdjacentHTML("beforeend", "<li>" + note);
      fetch("${api}").then((answer) => answer.json()).then((notes) => notes.forEach(show));
      document.querySelector("button").onclick = async () => {
        const body = document.querySelector("input").value;
        if (body) await fetch("${api}", { method: "POST", body }).then(() => show(body));
      };</script>`;
    const notes = [];
    const result = await run(
      site({
        "/": `<a href="/forgets">A</a> <a href="/keeps">B</a>`,
        "/forgets": app("/void"),
        "/keeps": app("/notes"),
        "/void": (_, response) => response.end("[]"),
        "/notes": async (request, response) => {
          const body = await text(request);
          response.end(JSON.stringify(body ? notes.push(body) : notes));
        },
      }),
    );
    expect(lines(result)).toEqual([`error lost-on-reload /forgets: button "Add"`]);
  });

  test("lost-on-reload: an app that says Saved and keeps nothing, but not one that stores", async () => {
    const settings = (keep) => `<label>Goal <input type="number" value="5"></label><p role="status" id="out"></p>
      <button onclick="out.textContent = 'Settings saved'; ${keep}">Save</button>`;
    expect(lines(await run(site({ "/": settings("") })))).toEqual([`error lost-on-reload /: button "Save"`]);
    expect(lines(await run(site({ "/": settings("localStorage.goal = 5") })))).toEqual([]);
  });

  test("failed-request: harmful ones are errors and harmless ones warnings", async () => {
    const result = await run(
      site({
        "/": `<img src="/logo.png" alt="Logo"><a href="/gone">Help</a><button onclick="fetch('/fails')">Sync</button>
          <button onclick="fetch('/works')">Ping</button><button onclick="fetch('/private')">Account</button>`,
        "/fails": (_, response) => response.writeHead(500).end(),
        "/works": (_, response) => response.end(),
        "/private": (_, response) => response.writeHead(401).end(),
      }),
    );
    expect(lines(result)).toEqual([
      `error failed-request /: button "Sync" (GET /fails)`,
      `error failed-request /: link "Help" (GET /gone)`,
      "warning failed-request / (GET /logo.png)",
      `warning failed-request /: button "Account" (GET /private)`,
    ]);
  });

  test("accessibility: a warning for a field with no label, and none with one", async () => {
    const [bare, labelled] = await Promise.all([
      run(site({ "/": `<input type="number">` })),
      run(site({ "/": `<label>Guests <input type="number"></label>` })),
    ]);
    expect(bare.findings).toEqual([
      {
        kind: "accessibility",
        severity: "warning",
        target: `/: <input type="number">`,
        detail: expect.stringContaining("label"),
      },
    ]);
    expect(labelled.findings).toEqual([]);
  });

  test("overflow: at each width, but not a box that scrolls by design", async () => {
    const result = await run(
      site({
        "/": `<a href="/desk">A</a> <a href="/phone">B</a><div style="overflow: auto"><p style="width: 3000px">Wide</p></div>`,
        "/desk": `<p style="width: 2000px">Banner</p>`,
        "/phone": `<p style="width: 700px">Table</p>`,
      }),
    );
    expect(lines(result)).toEqual([
      `error overflow /desk at 1280 px: <p> "Banner"`,
      `error overflow /phone at 375 px: <p> "Table"`,
    ]);
    expect(result).toMatchObject({ pages: 3, controls: 2, complete: true, unverified: [] });
  });
});
