import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { replaySteps, sharedBrowser, startApp, toolFor } from "../../test/support/browser.ts";
import { steps } from "../../test/support/browser-steps.ts";
import { temporaryFolder } from "../../test/support/world.ts";
import { explain } from "../checks/explain.ts";
import { perform } from "../checks/perform.ts";
import { BrowserSession } from "./session.ts";

const shared = sharedBrowser();
const GO = steps`
  do: click, target: button "Go"
  expect: text, target: "#out", equals: done`;
const page = (script, more = "") =>
  `${more}<p id=out>idle</p><button id=go>Go</button>
  <script>const done = () => { out.textContent = "done" }; go.onclick = async () => { ${script} }</script>`;
/** A wait that was not cut short would outlast the test. */
const FOR_EVER = { patienceMs: 3_600_000 };

describe.concurrent("waiting", () => {
  test("a step fails at once on a page where nothing can happen", async () => {
    const site = page("await fetch('/'); setTimeout(() => {}, 300)");
    const missing = steps`do: click, target: button "Stop"`;
    expect((await replaySteps(shared.browser, site, GO, FOR_EVER)).problem.actual).toBe('"idle"');
    expect((await replaySteps(shared.browser, site, missing, FOR_EVER)).problem.cause).toBe("target");
  });

  test.each(
    Object.entries({
      "a timer": "setTimeout(done, 1200)",
      "a timer given as text": "setTimeout('done()', 1200)",
      "a stream of events": "new EventSource('/events').onmessage = done",
      "a slow body": "for await (const _ of (await fetch('/events')).body) done()",
      "a worker": "new Worker('data:text/javascript,setTimeout(() => postMessage(1), 1200)').onmessage = done",
      "an animation": "go.animate({ color: ['red', 'blue'] }, 1200).onfinish = done",
      "an abort signal": "AbortSignal.timeout(1200).onabort = done",
      "a sound":
        "const a = new AudioContext(), o = a.createOscillator(); o.connect(a.destination); o.onended = done; o.start(); o.stop(1.2)",
      "a key's derivation": `const key = await crypto.subtle.importKey("raw", new Uint8Array(8), "PBKDF2", false, ["deriveBits"]);
        await crypto.subtle.deriveBits({ name: "PBKDF2", hash: "SHA-512", salt: new Uint8Array(8), iterations: 1e6 }, key, 256); done()`,
    }),
  )("%s is waited for", async (_, script) => {
    const events = (_, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
      setTimeout(() => response.write("data: 1\n\n"), 1200);
    };
    const site = { "/": page(script), "/events": events };
    expect(await replaySteps(shared.browser, site, GO, FOR_EVER)).toEqual({ status: "passed" });
  });

  test("the clock of a page that has called no server is moved on to its timers, as far as the patience goes", async () => {
    const tenMinutes = page("setInterval(() => {}, 15_000); setTimeout(done, 600_000)");
    expect(await replaySteps(shared.browser, tenMinutes, GO, FOR_EVER)).toEqual({ status: "passed" });
    expect((await replaySteps(shared.browser, page("setTimeout(done, 7000)"), GO)).status).toBe("failed");
  });

  test("a page that gives its server some time is waited for", async () => {
    const site = {
      "/": page(
        "await fetch('/job', { method: 'POST' }); setTimeout(async () => (await fetch('/job')).ok && done(), 3000)",
      ),
      "/job": ({ method }, response, { memory }) => {
        if (method === "POST") memory.readyAt = Date.now() + 2500;
        response.writeHead(method === "POST" || Date.now() >= memory.readyAt ? 200 : 404).end();
      },
    };
    expect(await replaySteps(shared.browser, site, GO)).toEqual({ status: "passed" });
  });

  test("a click lands where a sliding target comes to rest, and the end of the slide is heard", async () => {
    const site = `<style>#panel { position: fixed; left: -400px; transition: left 900ms } .open { left: 300px !important }</style>
      <button id=opener onclick="panel.className = 'open'">Open</button><p id=out></p>
      <div id=panel ontransitionend="this.dataset.at = this.offsetLeft">
      <button onclick="out.textContent = panel.dataset.at">Where</button></div>`;
    const check = steps`
      do: click, target: "#opener"
      do: click, target: button "Where"
      expect: text, target: "#out", equals: "300"`;
    expect(await replaySteps(shared.browser, site, check)).toEqual({ status: "passed" });
  });

  const job = (show) => `for (let n = 1; n < 9; n++) { ${show}; await new Promise((r) => setTimeout(r, 1100)) } done()`;
  test.each([
    ["a bar", "passed", job("bar.value = n"), "<progress id=bar max=9 value=0></progress>"],
    ["a count", "passed", job("out.textContent = n + ' of 9 pages'"), ""],
    ["only words", "passed", "out.textContent = 'Baking…'; setTimeout(done, 8000)", ""],
    ["a spinner", "passed", job("wheel.hidden = false"), "<p id=wheel class=spinner hidden>o</p>"],
    [
      "only a clock and an old spinner",
      "failed",
      job("time.textContent = '12:00:0' + n"),
      "<p id=time><p class=spinner>Syncing…</p>",
    ],
  ])("a job that outlasts the patience and shows %s has %s", async (_, status, script, more) => {
    expect((await replaySteps(shared.browser, page(script, more), GO)).status).toBe(status);
  });
});

describe("what a failure says", () => {
  const toast = (ms) =>
    page(`const toast = document.createElement("div");
      toast.style = "position:fixed;inset:0;background:red"; toast.textContent = "Disk is full";
      document.body.append(toast); setTimeout(() => toast.remove(), ${ms})`);

  test("the browser tool reports a message that came and went", async () => {
    const app = await startApp(toast(900));
    const { call, close } = toolFor(shared.browser, app);
    await call({});
    const { text } = await call({ steps: GO.slice(0, 1) }).finally(() => close().then(app.stop));
    expect(text).toContain('Shown for a moment: "Disk is full".');
  });

  test("a failure names a message that has gone, and its picture shows it", async () => {
    const picturesDir = temporaryFolder();
    const { problem, pictures } = await replaySteps(shared.browser, toast(2500), GO, { picturesDir });
    expect(problem.message).toContain('Shown for a moment: "Disk is full".');
    const { dominant } = await sharp(readFileSync(join(picturesDir, pictures.after))).stats();
    expect(dominant.r - dominant.g).toBeGreaterThan(200);
  });

  test("a timeout names its target and what was in the way", async () => {
    const app = await startApp(page("", '<div id=veil style="position:fixed;inset:0"></div>'));
    const session = new BrowserSession(shared.browser, app);
    await session.page();
    (await session.context()).setDefaultTimeout(3000);
    const problem = await perform(session, GO).finally(() => session.close().then(app.stop));
    expect(problem.message).toMatch(/^button "Go" cannot be used: `click` waited 3 s, and <div id="veil".*intercepts/);
  });

  test("a timeout outside an action says what was being done, and to what", async () => {
    const app = await startApp(page(""));
    const session = new BrowserSession(shared.browser, app);
    const error = await (await session.page())
      .locator("#gone")
      .screenshot({ timeout: 1000 })
      .catch((error) => error);
    const problem = await explain(session, error, 0).finally(() => session.close().then(app.stop));
    expect(problem.message).toMatch(/^`screenshot` gave up after 1 s \(waiting for locator\('#gone'\)/);
  });

  test("a long page is quoted where it is most like what was expected", async () => {
    const filler = "<p>Lorem ipsum dolor sit amet.</p>".repeat(60);
    const site = `${filler}<p>Basket total: 12 apples</p>${filler}`;
    const { problem } = await replaySteps(shared.browser, site, steps`expect: text, contains: "Basket total: 13"`);
    expect(problem.actual).toMatch(/^"….*Basket total: 12 apples.*…"$/);
  });
});
