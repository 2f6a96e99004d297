import { describe, expect, test } from "vitest";
import { lines, site, sweeper } from "../../test/support/sweep-site.ts";

const { run, runAfter } = sweeper();

const WORDS = "ash birch cedar elm fir hazel larch maple oak pine rowan yew".split(" ");
const thrown = ({ findings }) =>
  findings.flatMap(({ detail }) => /Uncaught Error: (\w+)/.exec(detail)?.[1] ?? []).sort();

describe("which controls are tried", () => {
  test("those that have only a listener, of their own or further out, and those that differ only in their code", async () => {
    const result = await run(
      site({
        "/": `<style>div, canvas { width: 40px; height: 20px; background: #999 }</style><h1>Paint</h1>
          <div id="brush" title="Brush"></div><div class="swatch"></div>
          <section id="bar"><div data-tool="pen"></div><div data-tool="fill"></div></section>
          <svg width="20" height="20"><circle id="dot" cx="10" cy="10" r="9"/></svg><canvas id="board"></canvas>
          <label><input type="checkbox" hidden onchange="fail('toggle')">Grid</label>
          <p><button onclick="this.append(1)"><img alt="" src="data:,a"></button><button onclick="fail('unnamed')"><img alt="" src="data:,b"></button></p>
          <script>function fail(name) { throw new Error(name) }
            brush.addEventListener("click", () => fail("brush"));
            document.querySelector(".swatch").addEventListener("pointerdown", () => fail("swatch"));
            bar.addEventListener("click", ({ target }) => target.dataset.tool === "fill" && fail("fill"));
            dot.addEventListener("click", () => fail("shape"));
            board.addEventListener("mousedown", () => (board.onmousemove = () => fail("stroke")));</script>`,
      }),
    );
    expect(thrown(result)).toEqual(["brush", "fill", "shape", "stroke", "swatch", "toggle", "unnamed"]);
    expect(lines(result).filter((line) => !line.includes("crash"))).toEqual([]);
    expect(result.complete).toBe(true);
  });

  test("a sweep that passes over like cards, or an iframe, says so and is not complete", async () => {
    const cards = WORDS.map((word) => `<li onclick="this.className = 'open'"><h2>${word}</h2></li>`).join("");
    const sampled = await run(site({ "/": `<ul>${cards}</ul>` }));
    expect(sampled).toMatchObject({
      complete: false,
      unverified: [expect.stringContaining("and 7 others: not tried")],
    });
    const framed = await run(
      site({ "/": `<iframe title="Inner" src="/inner"></iframe>`, "/inner": "<button>Go</button>" }),
    );
    expect(framed).toMatchObject({ complete: false, unverified: [expect.stringContaining("iframe")] });
  });

  test("none of a dev overlay's, and a router's fetch of a missing page is an error", async () => {
    const result = await run(
      site({
        "/": `<a href="/gone" onclick="fetch('/gone?_rsc=1').then(() => out.append('Sorry')); return false">Terms</a><p id="out"></p>
          <nextjs-portal></nextjs-portal><script>fetch("/__nextjs_devtools_config", { method: "POST" }); fetch("/gone?_rsc=0");
          document.querySelector("nextjs-portal").attachShadow({ mode: "open" }).innerHTML =
            '<div style="position: fixed; inset: 0"><button>Open Dev Tools</button></div>'</script>`,
      }),
    );
    expect(lines(result)).toEqual([`error failed-request /: link "Terms" (GET /gone?_rsc=1)`]);
    expect(result).toMatchObject({ controls: 1, complete: true });
  });
});

test("a large app is shared among instances, each with its own data, and all are stopped", async () => {
  const slowly = (_, response) => setTimeout(() => response.end(), 400);
  const buttons = WORDS.map((word) => `<button onclick="fetch('/slow?${word}')">${word}</button>`).join("");
  const source = site({
    "/": `<nav><a href="/">Start</a><a href="/one">One</a><a href="/two">Two</a></nav>${buttons}`,
    "/one": `${buttons}<button onclick="throw new Error('first')">Break</button>`,
    // Only the instance on which the door was opened has the room.
    "/two": `${buttons}<button onclick="fetch('/open').then(() => location = '/room/1')">Enter</button>`,
    "/open": (_, response, { disk }) => {
      disk.room = true;
      response.end();
    },
    "/room/1": (_, response, { disk }) =>
      response
        .writeHead(disk.room ? 200 : 500, { "content-type": "text/html" })
        .end(`<button onclick="throw new Error('second')">Sit</button>`),
    "/slow": slowly,
  });
  const result = await run(Object.assign(source, { capacity: 2 }));
  expect(lines(result)).toEqual([`error crash /one: button "Break"`, `error crash /room/1: button "Sit"`]);
  expect(result).toMatchObject({ controls: 42, complete: true });
  expect(source.apps.map(({ requests }) => requests.some((line) => line.includes("/slow")))).toEqual([true, true]);
  expect(source.apps.map(({ server }) => server.listening)).toEqual([false, false]);
});

test("a later sweep begins with what was found, goes on to what is new, and comes last to what worked", async () => {
  const button = (name, code = "") => `<button onclick="fetch('/used?${name}'); ${code}">${name}</button>`;
  const version = (...buttons) => site({ "/": buttons.join(""), "/used": (_, response) => response.end() });
  const first = await runAfter(undefined, version(button("Old"), button("Faulty", "null.x")));
  const next = version(button("Old", "null.y"), button("Fresh"), button("Faulty"));
  const second = await runAfter(first.memory, next);
  expect(next.app.requests.flatMap((line) => line.split("?")[1] ?? [])).toEqual(["Faulty", "Fresh", "Old"]);
  expect(lines(second.result)).toEqual([`error crash /: button "Old"`]);
  expect(second.memory.suspects).toHaveLength(1);
  expect(second.memory.suspects).not.toEqual(first.memory.suspects);
});
