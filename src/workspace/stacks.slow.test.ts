import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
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
import { createWorld, toolResults } from "../../test/support/world.ts";
import { call } from "../demo/scenes.ts";

const adding = [
  { do: "fill", target: "label=Note", value: "Rye" },
  { do: "click", target: 'role=button[name="Add"]', proves: true },
  { expect: "present", target: "row=Rye" },
  { do: "restart" },
  { expect: "present", target: "row=Rye" },
];
const inDatabase = { expect: "sql", query: "select count(*) as n from notes", equals: [{ n: 2 }] };
const keeping = (more = {}) =>
  planning(call("submit_spec", { ...specWith({ ...STORY, keepsData: true }, STORY), ...more }));

test.each(["react-fastapi", "react-fastapi-postgres", "react-node"])(
  "%s runs from its skeleton, with real installs",
  async (stack) => {
    const steps = [...adding, inDatabase];
    const world = await createWorld(
      [
        keeping(),
        building(1, call("browser", { steps, sql: "delete from notes" }), handOver()),
        testing(1, saveCheck(steps), saveCheck(steps, "F1.2")),
        ...happyScenes,
      ],
      { DATABASE_URL: "postgresql://someone@127.0.0.1:9/real" },
    );
    const { summary } = await world.build({ stack, rounds: 1 });
    expect(summary, summary.reason).toMatchObject({ outcome: "passed", criteria: { passed: 2 } });
    expect(toolResults(world.requestsOf("generator").at(-1))[0]).toMatch(/All 6 steps passed[\s\S]*The query failed/);
    expect(existsSync(join(world.dir, ".gitignore"))).toBe(true);
    if (!stack.endsWith("postgres")) return;

    // The delivered app and its tests bring up a PostgreSQL of their own.
    const app = execa(process.execPath, ["start.mjs"], {
      cwd: world.dir,
      env: { ...world.env },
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
    expect(results).toMatchObject([{ status: "passed" }, { status: "passed" }]);
  },
);

test("a brief that names a stack wins over the setting, and the static stack keeps data in the browser", async () => {
  const page = `<!doctype html><form onsubmit="localStorage.note=this.n.value"><input name=n aria-label=Note><button>Add</button></form>
    <ul><li id=note></ul><script>note.textContent = localStorage.note ?? "none"</script>`;
  const world = await createWorld([
    keeping({ stack: "static" }),
    building(1, write({ "index.html": page }), handOver()),
    testing(1, saveCheck(adding), saveCheck(adding, "F1.2")),
    ...happyScenes,
  ]);
  expect((await world.build({ stack: "react-fastapi", rounds: 1 })).summary.outcome).toBe("passed");
  expect([existsSync(join(world.dir, "serve.mjs")), existsSync(join(world.dir, "backend"))]).toEqual([true, false]);
});
