import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { replaySteps, sharedBrowser, startApp } from "../../test/support/browser.ts";
import { steps } from "../../test/support/browser-steps.ts";
import { AppFailure } from "../domain/util/errors.ts";
import { replayAll } from "./replay.ts";

const shared = sharedBrowser();
const replay = (site, list, options) => replaySteps(shared.browser, site, list, options);
const hasty = { patienceMs: 100 };

const COUNTER = `<h1>Counter</h1><p id=n>0</p><button id=add onclick="n.textContent++">Add</button><button id=dead>Dead</button>`;

/** A note that is saved a while after the last key, in the app's `memory` or on its `disk`. */
const notes = (store) => ({
  "/": `<input id=note oninput="clearTimeout(window.t);t=setTimeout(()=>fetch('/note',{method:'PUT',body:note.value}),1200)">
    <script>fetch('/note').then(r=>r.text()).then(text=>note.value=text)</script>`,
  "/note"(request, response, state) {
    request.on("data", (body) => Object.assign(state[store], { note: String(body) }));
    request.on("end", () =>
      setTimeout(() => response.setHeader("cache-control", "no-store").end(state[store].note ?? ""), 200),
    );
  },
});

describe.concurrent("what a check proves", () => {
  const dead = (proves) => [
    { do: "click", target: "#dead", proves },
    { expect: "present", target: "h1" },
  ];
  const add = (proves) => [
    { do: "click", target: "#add", proves },
    { expect: "text", target: "#n", equals: 1 },
  ];
  test.each([
    ["a marked action that changes nothing", [...dead(true), ...add()], "vacuous"],
    ["one false expectation among true ones", [...add(true), { expect: "present", target: "h1" }], "passed"],
    ["no mark, and one action that serves", [...dead(), ...add()], "passed"],
    ["no mark, and no action that serves", dead(), "vacuous"],
    ["a mark with no expectation directly after it", [add(true)[0], ...dead()], "vacuous"],
    ["only looking", [{ do: "goto", path: "/" }, dead()[1]], "passed"],
    ["expecting nothing", [{ do: "goto", path: "/" }], "vacuous"],
    ["a failure after an idle action", [...dead(true), add()[1]], "failed"],
  ])("%s", async (_, list, status) => {
    expect((await replay(COUNTER, list, hasty)).status).toBe(status);
  });

  test("a value captured after the action is no proof", async () => {
    const circular = steps`
      do: click, target: "#dead", proves: true
      do: capture, as: n, target: "#n"
      expect: text, target: "#n", equals: "\${n}"`;
    expect((await replay(COUNTER, circular)).status).toBe("vacuous");
  });

  test("content is never vacuous", async () => {
    expect((await replay(COUNTER, dead(), { content: () => true })).status).toBe("passed");
  });

  test("what arrives by itself is not the action's doing", async () => {
    const late = `<button id=dead>Dead</button><script>setTimeout(()=>document.body.innerHTML+='<h1>Hi</h1>',700)</script>`;
    expect((await replay(late, dead(true))).status).toBe("vacuous");
    const spinning = `<button id=dead>Dead</button><p id=p></p><script>setInterval(()=>p.textContent++,20)</script>`;
    expect((await replay(spinning, [dead(true)[0], { expect: "changed", target: "#p" }])).status).toBe("vacuous");
  });

  test("a change that the server refuses and the page takes back fails", async () => {
    const site = {
      "/": `<p id=n>0</p><button id=add onclick="n.textContent=1;fetch('/add').then(()=>n.textContent=0)">Add</button>`,
      "/add": (_, response) => setTimeout(() => response.writeHead(500).end(), 300),
    };
    const { problem } = await replay(site, add(true), hasty);
    expect(problem).toMatchObject({ cause: "expectation", step: 2, log: ["GET /add answered 500"] });
  });

  test("a reworded control is told from a wrong result, with the nearest targets", async () => {
    const { problem } = await replay(COUNTER, [{ do: "click", target: 'role=button[name="Add one"]' }], hasty);
    expect(problem).toMatchObject({ cause: "target", step: 1 });
    expect(problem.message).toContain('Nearest: role=button[name="Add"]');
  });

  test.each([
    ["is blank", "<div id=root></div><script>undefined.render()</script>"],
    ["answered 500", { "/": (_, response) => response.writeHead(500).end("Oops") }],
    ["saw 1", `Loading<script>setTimeout(()=>document.body.innerHTML='<li>Rye',600)</script>`],
  ])("absence is not proved by a page that is not there yet: %s", async (words, site) => {
    const { problem } = await replay(site, [{ expect: "absent", target: "li" }], hasty);
    expect(problem.message).toContain(words);
  });
});

describe.concurrent("kept data", () => {
  const keeps = steps`
    do: fill, target: "#note", value: Rye, proves: true
    expect: value, target: "#note", equals: Rye
    do: restart
    expect: value, target: "#note", equals: Rye`;

  test("a debounced save gets its time before a restart", async () => {
    expect(await replay(notes("disk"), keeps)).toEqual({ status: "passed" });
  });

  test("data that lives only in memory fails", async () => {
    expect((await replay(notes("memory"), keeps, hasty)).problem).toMatchObject({ cause: "expectation", step: 4 });
  });

  test("random numbers repeat from run to run, but not after a reload", async () => {
    const drawn = [];
    const site = {
      "/": "Hi<script>fetch('/'+Math.random())</script>",
      "*": ({ url }, response) => response.end(`${url.includes("0.") && drawn.push(url)}`),
    };
    for (const _ of [1, 2]) await replay(site, [{ do: "reload" }]);
    expect(new Set(drawn).size).toBe(2);
    expect(drawn.slice(2)).toEqual(drawn.slice(0, 2));
  });
});

describe.concurrent("odd but working apps", () => {
  const add = steps`
    do: click, target: text=Add, proves: true
    expect: text, target: "#n", equals: 1
    do: reload
    expect: absent, target: text=Error`;

  test.for(["[::1]", "localhost"])("one that listens only on ::1, as %s", async (name, { skip }) => {
    const probe = await startApp("", { host: "::1", name }).catch(() => skip("this machine has no IPv6 loopback"));
    await probe.stop();
    expect(await replay(COUNTER, add, { app: { host: "::1", name } })).toEqual({ status: "passed" });
  });

  test("one with its target in an iframe, open streams, polling and endless animation", async () => {
    const stream = (_, response) =>
      response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
    const site = {
      "/": `<style>@keyframes spin{to{rotate:1turn}}</style><p style="animation:spin .5s infinite">Busy</p><iframe src=/inner></iframe>
        <iframe sandbox srcdoc=Preview></iframe><iframe loading=lazy src=/far style="margin-top:9000px"></iframe>
        <script>new EventSource('/events'); fetch('/events?read'); fetch('/never');
        (async function poll(){ await fetch('/inner'); setTimeout(poll, 100) })()</script>`,
      "/inner": COUNTER,
      "/events": stream,
      "/never": () => {},
    };
    expect(await replay(site, add)).toEqual({ status: "passed" });
  });
});

test("a warning of unsaved work is seen as a dialog, and the page is left all the same", async () => {
  const site = `<input oninput="onbeforeunload = (event) => event.preventDefault()">`;
  const check = [
    { do: "click", target: "input" },
    { do: "type", value: "a" },
    { do: "reload", proves: true },
    { expect: "dialog", equals: "leave" },
    { expect: "value", target: "input", equals: "" },
  ];
  expect(await replaySteps(shared.browser, site, check)).toEqual({ status: "passed" });
});

test.concurrent.each([
  ["EUR", "passed"],
  ["Ann Lee", "passed"],
  ["GBP", "passed"],
  ["Lee", "failed"],
  ["GB", "failed"],
  ["USD", "failed"],
])("the option %s, named by the first words of its label, has %s", async (value, status) => {
  const options = ["€ EUR", "GBP Pound", "<div>AL</div>Ann Lee", "$ USD", "US$ USD", "🇺🇸 USD"];
  const site = `<div role=listbox onclick="out.textContent = 'chosen'">
    ${options.map((label) => `<div role=option>${label}</div>`).join("")}</div><p id=out></p>`;
  const check = [
    { do: "select", target: "role=listbox", value },
    { expect: "text", target: "#out", equals: "chosen" },
  ];
  expect((await replaySteps(shared.browser, site, check)).status).toBe(status);
});

describe.concurrent("many checks", () => {
  const site = {
    "/count": (_, response, { disk }) => response.end(String(Object.assign(disk, { n: (disk.n ?? 0) + 1 }).n)),
  };
  const counts = (equals) => ({
    title: "count",
    steps: [
      { do: "api", path: "/count" },
      { expect: "json", equals },
    ],
  });
  function run(checks, { app, capacity = 1, ...options } = {}) {
    const apps = [];
    const launch = () => startApp(site, app).then((started) => apps[apps.push(started) - 1]);
    return {
      apps,
      results: replayAll({ browser: shared.browser, source: { capacity, launch }, checks, setups: {}, ...options }),
    };
  }

  test("each starts from fresh data, on no more instances than allowed, which are then stopped", async () => {
    const reported = [];
    const { apps, results } = run([1, 1, 2, 1, 1].map(counts), {
      capacity: 2,
      onResult: (index) => reported.push(index),
    });
    expect((await results).map(({ status }) => status)).toEqual(["passed", "passed", "failed", "passed", "passed"]);
    expect(reported.sort()).toEqual([0, 1, 2, 3, 4]);
    expect(apps.map(({ server }) => server.listening)).toEqual([false, false]);
  });

  test("two different results are flaky", async () => {
    const [result] = await run([counts(2)], { app: { reset: async () => {} } }).results;
    expect(result).toMatchObject({ status: "flaky", problem: { step: 2 } });
  });

  test("a set-up runs first, and its failure is step 0", async () => {
    const setups = { once: counts(1).steps, broken: counts(5).steps };
    const checks = ["once", "broken", "constructor"].map((use) => ({ ...counts(2), use }));
    expect(await run(checks, { setups }).results).toMatchObject([
      { status: "passed" },
      { problem: { cause: "expectation", step: 0 } },
      { problem: { cause: "check", step: 0 } },
    ]);
  });

  test("an app that does not launch ends the replay; one that does not reset or restart fails a check", async () => {
    const fail = () => Promise.reject(new AppFailure("no such module"));
    await expect(run([counts(1)], { source: { capacity: 1, launch: fail } }).results).rejects.toThrow(AppFailure);
    const [restarted] = await run([{ title: "restart", steps: [{ do: "restart" }] }], { app: { restart: fail } })
      .results;
    expect(restarted).toMatchObject({ status: "failed", problem: { cause: "app", step: 1 } });
    const [, reset] = await run([1, 1].map(counts), { app: { reset: fail } }).results;
    expect(reset).toMatchObject({ status: "failed", problem: { cause: "app", step: 0 } });
  });

  test("an abort gives no result and stops the app", async () => {
    const stop = new AbortController();
    const { apps, results } = run([1, 1].map(counts), {
      signal: stop.signal,
      onResult: () => stop.abort(new Error("stop")),
    });
    await expect(results).rejects.toThrow("stop");
    expect(apps[0].server.listening).toBe(false);
  });

  test("pictures show the page before and after the proving action", async () => {
    const picturesDir = await mkdtemp(join(tmpdir(), "pictures-"));
    const list = [
      { do: "click", target: "#add" },
      { expect: "text", target: "#n", equals: 1 },
    ];
    const { pictures } = await replay(COUNTER, list, { picturesDir });
    expect((await readdir(picturesDir)).sort()).toEqual([pictures.after, pictures.before]);
    await rm(picturesDir, { recursive: true });
  });
});
