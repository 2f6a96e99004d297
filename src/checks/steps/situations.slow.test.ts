import { describe, expect, test } from "vitest";
import { replaySteps, sharedBrowser, startApp, toolFor } from "../../../test/support/browser.ts";
import { steps } from "../../../test/support/browser-steps.ts";
import { SITUATIONS } from "../../../test/support/situations.ts";
import { Steps } from "../../domain/checks/steps.ts";

const shared = sharedBrowser();

async function inTool(site, list, overrides) {
  const app = await startApp(site, overrides);
  const { call, close } = toolFor(shared.browser, app);
  try {
    return { ...(await call({ steps: list })), requests: app.requests };
  } finally {
    await close();
    await app.stop();
  }
}

describe.concurrent.each(Object.entries(SITUATIONS))("%s", (_, { path, page, steps: list, breaks }) => {
  test("passes on a page that works", async () => {
    const { status, problem } = await replaySteps(shared.browser, { [path]: page, "/items": "" }, list, {
      experiments: () => ["control"],
    });
    expect(problem?.message ?? status).toBe("passed");
  });

  test.each(breaks)("fails once %s is changed", async (old, broken, message) => {
    const { text } = await inTool({ [path]: page.replace(old, broken), "/items": "" }, list);
    expect(text).toMatch(/^Step \d+ of \d+ failed/);
    expect(text.split("\n")[0]).toMatch(message);
  });
});

const SAVING = `<p id=out>idle</p><button onclick="fetch('/save', { method: 'POST' }).then(({ ok }) => out.textContent = ok ? 'Saved' : 'Refused')">Go</button>
  <p id=kept></p><script>kept.textContent = localStorage.note</script>`;
const saves = steps`
  do: click, target: button, proves: true
  expect: text, target: "#out", matches: Saved|Refused`;

describe.concurrent("a check cannot supply its own outcome", () => {
  test.each([
    ["a stubbed success", [{ do: "intercept", path: "/save", json: {} }, ...saves], /POST \/save was stubbed/],
    ["a stubbed refusal", [{ do: "intercept", path: "/save", status: 403 }, ...saves], /POST \/save was stubbed/],
    ["a failure that met no request", [{ do: "intercept", path: "/safe", fail: true }, ...saves], /No request matched/],
    [
      "storage seeded after the action",
      [...saves, { do: "storage", local: { note: "Hi" } }, { expect: "text", target: "#kept", equals: "Hi" }],
      /seed it only before/,
    ],
  ])("%s is vacuous", async (_, list, message) => {
    const { status, problem } = await replaySteps(shared.browser, SAVING, list);
    expect([status, problem.message]).toEqual(["vacuous", expect.stringMatching(message)]);
  });

  test("seeding and intercepting cannot be marked as the proof", () => {
    for (const step of [
      { do: "storage", local: {} },
      { do: "intercept", path: "/" },
    ])
      expect(Steps.safeParse([{ ...step, proves: true }]).error.message).toContain("only prepares");
  });
});

describe.concurrent("a read-only app", () => {
  test("is still spared a write that was delayed", async () => {
    const list = [{ do: "intercept", path: "/save", delay: 10 }, ...saves];
    const { text, requests } = await inTool(SAVING, list, { readOnly: true });
    expect(text).toMatch(/POST \S+\/save was not sent/);
    expect(requests).not.toContain("POST /save");
  });

  test.each([{ do: "tap" }, { do: "swipe", by: [-90, 0] }])("refuses a $do that may delete", async (step) => {
    const { text } = await inTool("<button>Delete</button>", [{ ...step, target: "button" }], { readOnly: true });
    expect(text).toContain("was left alone");
  });
});
