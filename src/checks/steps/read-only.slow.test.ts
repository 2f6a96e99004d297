import { expect, test } from "vitest";
import { replaySteps, sharedBrowser, startApp, toolFor } from "../../../test/support/browser.ts";
import { changesIn, RECORDS_SITE } from "../../../test/support/records-site.ts";
import { replayAll } from "../replay.ts";

const shared = sharedBrowser();
const click = (target) => ({ do: "click", target });
const gone = { expect: "text", target: "body", contains: "Gone" };

test("no step changes a read-only app, and each says what it left and names the flag", async () => {
  const app = await startApp(RECORDS_SITE, { readOnly: true });
  const { call, close } = toolFor(shared.browser, app, { patienceMs: 200 });
  const attempts = [
    [[click("#plain")], '"Delete" was left alone'],
    [[click("#icon i")], "its icon"],
    [[{ do: "click", target: "#plain", at: [3, 3] }], "was left alone"],
    [[{ do: "press", target: "#plain", key: "Enter" }], "was left alone"],
    [[click("#field"), { do: "type", value: "1\n" }], "was left alone"],
    [[{ do: "press", target: "#folder", key: "Delete" }], "The Delete key was left alone"],
    [[click("#query")], "its address"],
    [[{ do: "goto", path: "/records/1/delete" }], "/records/1/delete was not sent"],
    [[{ do: "tab", name: "main", path: "/hop" }], "/records/5/delete was not sent"],
    [[{ do: "api", path: "/records?op=remove" }], "op=remove was not sent"],
    [[{ do: "api", path: "/hop" }], "/records/5/delete was not sent"],
    [[{ do: "api", path: "/change", headers: { "X-HTTP-Method-Override": "delete" } }], "DELETE /change was not"],
    [[click("#asks"), { do: "dialog", accept: true }, gone], "dialog, declined"],
    [[click("#script"), gone], "/records/4/remove"],
    [[click("#called"), gone], "/records/5/delete"],
    [[click("#hop"), gone], "/records/5/delete"],
    [[click("#popup"), gone], "read-only"],
  ];
  for (const [steps, said] of attempts) {
    const { text } = await call({ steps });
    expect([text, changesIn(app)]).toEqual([expect.stringContaining(said), []]);
    expect(text).toContain("--allow-writes");
  }
  await Promise.all([close(), app.stop()]);
});

test("a check that needed a change is blocked, and one that only reads passes", async () => {
  const heading = { expect: "text", target: "h1", equals: "Deleted items" };
  const checks = [
    [click("#plain"), gone],
    [click("#asks"), gone],
    [{ do: "goto", path: "/hop" }, gone],
    [click("#folder"), heading],
    [
      { do: "api", path: "/old" },
      { expect: "status", equals: 200 },
    ],
  ].map((steps) => ({ title: "test", steps }));
  const source = { capacity: 1, launch: () => startApp(RECORDS_SITE, { readOnly: true }) };
  const results = await replayAll({ browser: shared.browser, source, checks, setups: {}, patienceMs: 200 });
  expect(results.map(({ status, problem }) => problem?.cause ?? status).join()).toBe(
    "blocked,blocked,blocked,passed,passed",
  );
});

test("a writable visit to the same app is not held back by a read-only one", async () => {
  const app = await startApp(RECORDS_SITE);
  const careful = await shared.browser.openContext({ ...app, readOnly: true });
  await careful.newPage();
  const same = { url: app.url, services: {} };
  expect(
    await replaySteps(shared.browser, "", [click("#asks"), gone, { do: "goto", path: "/hop" }, gone], { app: same }),
  ).toEqual({ status: "passed" });
  await Promise.all([careful.close(), app.stop()]);
});
