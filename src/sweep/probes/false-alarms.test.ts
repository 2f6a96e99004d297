import { describe, expect, test } from "vitest";
import { lines, site, sweeper } from "../../../test/support/sweep-site.ts";

const { run, offline } = sweeper();

// Each page also has one dead button, to show that the sweep was able to tell.
const DEAD = "<p><button>Broken</button></p>";
const onlyTheDeadOne = [`error dead-control /: button "Broken"`];

describe("working controls are not called dead", () => {
  test("effects that leave the DOM alone", async () => {
    const buttons = {
      Download: "Object.assign(document.createElement('a'), { href: 'data:,a', download: 'a.txt' }).click()",
      Copy: "navigator.clipboard.writeText('a')",
      Warn: "alert('Hello')",
      Popup: "window.open('/other')",
      Print: "print()",
      Scroll: "pane.scrollTop = 50",
      Focus: "amount.focus()",
      Fill: "amount.value = 7",
      Beep: "const sound = new AudioContext(), tone = sound.createOscillator(); tone.connect(sound.destination); tone.start()",
      Draw: "board.getContext('2d').fillRect(0, 0, 9, 9)",
      Upload: "picker.click()",
      Remember: "localStorage.seen = 1",
      Later: "setTimeout(() => pane.append('Done'), 1500)",
      Slow: "fetch('/slow').then(() => pane.append('Done'))",
    };
    const result = await run(
      site({
        "/": `${Object.entries(buttons)
          .map(([name, code]) => `<button onclick="${code}">${name}</button>`)
          .join("")}
          <div id="pane" style="height: 30px; overflow: auto"><p style="height: 300px">Long</p></div>
          <input id="amount" type="number" aria-label="Amount"><canvas id="board"></canvas><input id="picker" type="file" hidden>${DEAD}`,
        "/other": "Other",
        "/slow": (_, response) => setTimeout(() => response.end(), 1000),
      }),
    );
    expect(lines(result)).toEqual(onlyTheDeadOne);
    expect(result.controls).toBe(16);
  });

  test("what the browser does with no script", async () => {
    const result = await run(
      site({
        "/": `<style>.menu p { display: none } .menu:focus-within p { display: block }</style>
          <div class="menu"><button>Menu</button><p>Entry</p></div>
          <details><summary>More</summary>Text</details>
          <button popovertarget="tip">Tip</button><p id="tip" popover>Hint</p>
          <label><input type="checkbox"> Dark</label> <label><input type="radio" checked> Only</label>
          <form><input aria-label="Code" required pattern="[0-9]{9}"><button>Redeem</button></form>
          <a href="${offline()}/docs">Docs</a> <a href="mailto:robin@example.com">Mail</a> <a href="/">Start</a>
          <a href="/file" download>File</a> <a href="/other" target="_blank">Other</a> <a href="#end">End</a>
          <button disabled>Off</button>${DEAD}<p id="end">End</p>`,
        "/file": (_, response) => response.end("a"),
        "/other": "<p><button>Behind</button></p>",
      }),
    );
    expect(lines(result)).toEqual([...onlyTheDeadOne, `error dead-control /other: button "Behind"`]);
  });

  test("tabs that are active already, whether or not they say so", async () => {
    const result = await run(
      site({
        "/": `<div role="tablist"><button role="tab" aria-selected="true">Inbox</button></div>
          <section id="tabs"><button>Open</button><button>Done</button></section><p id="out">Open</p>${DEAD}
          <script>tabs.addEventListener("click", ({ target }) => {
            if (out.textContent !== target.textContent) out.textContent = target.textContent;
          })</script>`,
      }),
    );
    expect(lines(result)).toEqual(onlyTheDeadOne);
  });

  test("a page that changes and polls by itself", async () => {
    const result = await run(
      site({
        "/": `<p id="count">0</p><button onclick="count.textContent = 0">Zero</button>${DEAD}
          <script>setInterval(() => count.textContent++, 100); setInterval(() => fetch("/news"), 250)</script>`,
        "/news": (_, response) => response.end(),
      }),
    );
    expect(lines(result)).toEqual(onlyTheDeadOne);
  });
});

describe("what is ordinary is no lead", () => {
  test("an editor's chosen tool, and tools whose state only a canvas would show", async () => {
    const result = await run(
      site({
        "/": `<p><button class="lit" onclick="tool = 1">Pen</button><button onclick="this.append('!')">Line</button><button onclick="this.append('!')">Box</button></p>
          <p><button onclick="history.length">Undo</button></p><a href="/board">Board</a>`,
        "/board": `<p id="bar"><button>Fill</button><button>Spray</button></p><div><button onclick="snap = true">Snap</button></div>
          <canvas id="board"></canvas>${DEAD}<script>bar.onclick = ({ target }) => (tool = target.textContent);
          (function draw() { board.getContext("2d").fillRect(0, 0, 9, 9); requestAnimationFrame(draw) })()</script>`,
      }),
    );
    expect(lines(result)).toEqual([`error dead-control /board: button "Broken"`]);
  });

  test("a refusal that the page shows, or a stranger being turned away, but not a refusal that it hides", async () => {
    const form = (
      name,
      then,
    ) => `<form onsubmit="fetch('/${name}', { method: 'POST' }).then(() => ${then}); return false">
      <input aria-label="Title" name="${name}"><button>${name}</button></form>`;
    const status = (code) => (_, response) => response.writeHead(code).end();
    const result = await run(
      site({
        "/": `${form("Rename", "out.textContent = 'That title is taken'")}${form("Publish", "0")}<p id="out"></p><script>fetch("/me")</script>`,
        "/me": status(401),
        "/Rename": status(422),
        "/Publish": status(400),
      }),
    );
    expect(lines(result)).toEqual([`warning failed-request /: button "Publish" (POST /Publish)`]);
  });
});

describe("being offline is not the app's fault", () => {
  test("a library that did not load", async () => {
    const library = `<script src="${offline()}/chart.js"></script>`;
    const result = await run(
      site({
        "/": `${library}<script>new Chart()</script><button data-toggle="menu">Menu</button><a href="/blank">Blank</a>`,
        "/blank": `${library}<div id="root"></div><script>Vue.createApp()</script>`,
      }),
    );
    expect(lines(result)).toEqual([]);
    expect(result.unverified.join("\n")).toMatch(/Chart is not defined[\s\S]*Menu|Vue is not defined/);
  });

  test("a script excuses only the code that depends on it", async () => {
    const script = (path, attributes = "") => `<script ${attributes} src="${offline()}${path}"></script>`;
    const result = await run(
      site({
        "/": `${script("/count.js", "async")}${script("/npm/jquery@3/jquery.min.js")}${script("/v3/stripe.js", "async")}
          <script>fetch("${offline()}/collect").catch(() => {}); const charge = () => window.Stripe.open()</script>
          <button onclick="checkout()">Checkout</button><button onclick="$('p').hide()">Hide</button>
          <button onclick="charge()">Charge</button><a href="/cart">Cart</a><a href="/module">Module</a>`,
        "/cart": `${script("/chat-widget.js", "async")}${script("/analytics.js")}<script>fetch("${offline()}/collect").catch(() => {})</script>
          <button onclick="window.cart.empty()">Empty</button><button onclick="throw new Error('Could not load the basket')">Fill</button>${DEAD}`,
        "/module": `<script type="module">import "${offline()}/dates.js"; window.greet = () => {}</script><button onclick="greet()">Greet</button>`,
      }),
    );
    expect(lines(result)).toEqual([
      `error crash /: button "Checkout"`,
      `error crash /cart: button "Empty"`,
      `error crash /cart: button "Fill"`,
      `error dead-control /cart: button "Broken"`,
    ]);
    for (const name of ["Hide", "Charge", "Greet"]) expect(result.unverified.join()).toContain(`"${name}": it threw`);
  });

  test("a missing font or service excuses nothing else", async () => {
    const result = await run(
      site({
        "/": `<link rel="stylesheet" href="${offline()}/font.css"><button onclick="fetch('${offline()}/api')">Weather</button>
          <button onclick="totl.toFixed()">Total</button><script>const = 1</script>`,
      }),
    );
    expect(lines(result)).toEqual(["error crash /", `error crash /: button "Total"`]);
  });
});
