import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import {
  building,
  handOver,
  happyScenes,
  planning,
  STORY,
  saveCheck,
  specWith,
  testing,
  write,
} from "../../test/support/counter.ts";
import { linkPackages, playwrightTest } from "../../test/support/delivered-app.ts";
import { createWorld, writeFiles } from "../../test/support/world.ts";
import { call } from "../demo/scenes.ts";
import { builtInStack, laySkeleton } from "./stacks.ts";

const click = (name, more) => ({ do: "click", target: `role=button[name="${name}"]`, ...more });
const fill = (label, value) => ({ do: "fill", target: `label=${label}`, value });
const says = (target, contains) => ({ expect: "text", target, contains });
const adding = [
  fill("Note", "Rye"),
  click("Add", { proves: true }),
  { expect: "present", target: "row=Rye" },
  { do: "restart" },
  { expect: "present", target: "row=Rye" },
];
const refusing = [
  fill("Note", " "),
  click("Add", { proves: true }),
  says("role=alert", "Fill this in."),
  { expect: "focused", target: "label=Note" },
  { expect: "value", target: "label=Note", matches: "^ ?$" },
];
const undoing = [
  click("Delete A sample note"),
  { expect: "absent", target: "row=A sample note" },
  click("Undo"),
  { expect: "present", target: "row=A sample note" },
];
const asking = [
  {
    do: "model",
    replies: [
      { tool: "add_note", input: { text: "" } },
      { tool: "add_note", input: { text: "Spelt" } },
      { text: "It is noted." },
      { text: "You are welcome." },
      { error: 400 },
    ],
  },
  click("Assistant"),
  ...[fill("Message", "Note spelt"), click("Send"), says("role=log", "It is noted.")],
  ...[fill("Message", "Thanks"), click("Send"), says("role=log", "You are welcome.")],
  ...[fill("Message", "More"), click("Send"), says("dialog [role=alert]", "could not answer")],
  { expect: "value", target: "label=Message", equals: "More" },
  { do: "press", key: "Escape" },
  { expect: "focused", target: 'role=button[name="Assistant"]' },
  { expect: "present", target: "row=Spelt" },
  { expect: "sql", query: "select count(*) as n from notes", equals: [{ n: 2 }] },
];
const routing = [
  { do: "goto", path: "/no/such/page" },
  { do: "click", target: 'role=link[name="Go to the start"]' },
  { expect: "present", target: "row=A sample note" },
  { do: "api", path: "/api/nothing" },
  { expect: "status", equals: 404 },
];
const keeping = (more = {}) => planning(call("submit_spec", { ...specWith({ ...STORY, keepsData: true }), ...more }));

/** A skeleton's manifest, with its tests run after the seed so that one install serves both. */
function withTestsRun(file) {
  const manifest = parse(readFileSync(file, "utf8"));
  manifest.services.web.seed += `\nexport TEST_REPORTS=$HOME; [ -d backend ] || cd ..\n${manifest.tests.join("\n")}`;
  return { "whetstone-app.yaml": stringify(manifest) };
}

async function expectToPass(world, steps) {
  writeFiles(world.cwd, { "check.yaml": stringify({ title: "The skeleton works", steps }) });
  const { exitCode, all } = await world.cli(["check", world.dir, "check.yaml"], { all: true });
  expect(exitCode, all).toBe(0);
}

test.each(["react-fastapi", "react-node"])(
  "%s has forms, undo, a dialog, a tool loop, routes and tests that work, with real installs",
  async (stack) => {
    const world = await createWorld();
    await laySkeleton(builtInStack(stack), world.dir);
    writeFiles(world.dir, withTestsRun(join(world.dir, "whetstone-app.yaml")));
    await expectToPass(world, [...refusing, ...undoing, ...asking, ...routing, ...adding]);
  },
);

test("react-fastapi-postgres passes a run, and then starts and tests itself on a PostgreSQL of its own", async () => {
  const steps = [...adding, { expect: "sql", query: "select count(*) as n from notes", equals: [{ n: 2 }] }];
  const stack = "react-fastapi-postgres";
  const manifest = withTestsRun(join(builtInStack(stack).at(-1), "skeleton/whetstone-app.yaml"));
  const world = await createWorld(
    [keeping(), building(1, write(manifest), handOver()), testing(1, saveCheck(steps)), ...happyScenes],
    { DATABASE_URL: "postgresql://someone@127.0.0.1:9/real" },
  );
  const { summary } = await world.build({ stack, rounds: 1 });
  expect(summary, summary.reason).toMatchObject({ outcome: "passed", criteria: { passed: 1 } });
  expect(existsSync(join(world.dir, ".gitignore"))).toBe(true);

  const app = execa(process.execPath, ["start.mjs"], {
    cwd: world.dir,
    env: world.env,
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => void app.kill());
  let url = "";
  while (!url)
    url = /Open (http\S+)/.exec(
      await Promise.race([once(app.stdout, "data"), app.then(({ stderr }) => Promise.reject(new Error(stderr)))]),
    )?.[1];
  expect(await (await fetch(`${url}/api/notes`)).json()).toEqual([{ id: 1, text: "A sample note" }]);
  app.kill();
  await app;
  const tests = join(world.dir, "e2e");
  linkPackages(tests, tests);
  const results = await playwrightTest(tests, {
    home: world.home,
    env: { ...world.env, ANTHROPIC_API_KEY: "" },
    flags: ["--workers=1"],
  });
  expect(results).toMatchObject([{ status: "passed" }]);
});

test("a brief that names a stack wins over the setting, and the static stack has forms, undo, a dialog and routes", async () => {
  const page = `<!doctype html><form><label>Note <input name=n></label><button>Add</button></form>
    <ul><li id=note></ul><a href="#/help/notes">Help</a><script type=module>
    import { handleForm, notify, openDialog, route } from "./ui.js";
    const keep = (text) => { note.textContent = localStorage.note = text };
    handleForm(document.forms[0], ({ n }) => {
      if (!n.trim()) return { n: "Fill this in." };
      keep(n);
      notify("Added.", () => keep("none"));
    });
    route({ home: () => keep(localStorage.note ?? "none"), help: (topic) => openDialog("On " + topic) });
    </script>`;
  const steps = [
    ...refusing,
    ...[fill("Note", "Oat"), click("Add"), click("Undo"), says("#note", "none")],
    ...adding,
    ...[{ do: "click", target: "role=link" }, says("role=dialog", "On notes")],
  ];
  const world = await createWorld([
    keeping({ stack: "static" }),
    building(1, write({ "index.html": page }), handOver()),
    testing(1, saveCheck(steps.map((step) => (refusing.includes(step) ? { ...step, proves: undefined } : step)))),
    ...happyScenes,
  ]);
  const { summary } = await world.build({ stack: "react-fastapi", rounds: 1 });
  expect(summary.outcome, summary.reason).toBe("passed");
  expect([existsSync(join(world.dir, "serve.mjs")), existsSync(join(world.dir, "backend"))]).toEqual([true, false]);
});
