import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { sharedBrowser, startApp } from "../../../test/support/browser.ts";
import { steps } from "../../../test/support/browser-steps.ts";
import { FORM, PASSING, SETUPS } from "../../../test/support/every-step.ts";
import { BrowserSession } from "../../browser/session.ts";
import { selectorFor } from "../../browser/targets/selectors.ts";
import { Variables } from "../../browser/variables.ts";
import { perform } from "../../checks/perform.ts";
import { Check } from "../../domain/checks/check.ts";
import { Expectation } from "../../domain/checks/steps.ts";
import { driverOn, plus } from "../runtime/driver.ts";
import { appFor, expectOver, pageFor } from "../runtime/subjects.ts";
import { setupsFile, testFile } from "./test-files.ts";

const shared = sharedBrowser();

const codeOf = (check, setups = {}, criterion = undefined) =>
  testFile({ name: "check", check: Check.parse(check), criterion }, setupsFile(setups).functions);

/** Runs a generated test in this process, and gives the arguments before its body. */
async function run(code, driver) {
  const calls = [];
  const test = Object.assign((...values) => calls.push(values), { skip() {} });
  const body = code.replace(/^import .*$/gm, "").replace(/^export /gm, "");
  new Function("test", "expect", "plus", `"use strict";${body}`)(
    test,
    expectOver(() => {}),
    plus,
  );
  const [values] = calls;
  await values.pop()({ page: pageFor(driver), app: appFor(driver) });
  return values;
}

/** The steps that a check's test performs, where every capture reads "7 items". */
async function performed(check, values, criterion) {
  const done = [];
  const driver = {
    run: async (step) => done.push(step) && "7 items",
    baseline: async () => ({}),
    settle: async () => {},
    value: (name) => values.fill(`\${${name}}`),
  };
  return { head: await run(setupsFile(SETUPS).text + codeOf(check, SETUPS, criterion), driver), done };
}

/** A step with nothing that depends on how it was spelt. */
function meaningOf({ proves, as, target, to, matches, ...rest }) {
  const selectors = [target, to].map((each) => each && [selectorFor(each), selectorFor(each, true)]);
  return { ...rest, selectors, matches: matches === undefined ? matches : new RegExp(matches).source };
}

test("a test reads as Playwright", () => {
  const check = {
    title: "An item can be renamed",
    use: "an item",
    steps: steps`
      do: fill, target: label=Name, value: "Oat \${unique}"
      do: click, target: 'row=\${page} >> role=button[name="Save"]', proves: true
      do: dialog, accept: true
      expect: text, target: "#count", equals: 2 items
      expect: moved, target: .card >> nth=0, direction: down
      do: reload
      expect: absent, target: 'text="Rye"'`,
  };
  expect(codeOf(check, SETUPS, { id: "1.2", text: "A cook renames an item" })).toMatchInlineSnapshot(`
    "import { expect, test } from "../support/index.js";
    import { anItem } from "./setups.js";

    const criterion = { type: "1.2", description: "A cook renames an item" };

    test("An item can be renamed", { annotation: criterion }, async ({ page, app }) => {
      const { page2 } = await anItem({ app });
      await page.getByLabel("Name").fill(\`Oat \${app.unique}\`);

      await page.settle();
      const before = await page.locator(".card").first().position();
      await page.answerDialog({ accept: true });
      await page.getByRow(page2).getByRole("button", { name: "Save", exact: true }).click();
      await expect(page.locator("#count")).toHaveText("2 items");
      await expect(page.locator(".card").first()).toHaveMoved(before, { direction: "down" });
      await page.reload();
      await expect(page.getByText("Rye", { exact: true })).toBeHidden();
    });
    "
  `);
  expect(setupsFile(SETUPS).text).toMatchInlineSnapshot(`
    "import { expect } from "../support/index.js";

    export async function anItem({ app }) {
      await app.request("/items");
      await expect(app.response).toHaveJSON({ equals: { items: [{ name: "Seed" }], inMemory: 0, beside: false, installs: "installed\\n", leaked: "" } });
      await app.request("/items", { json: { name: \`Rye \${app.unique}\` }, service: "web" });
      await expect(app.response).toHaveStatus(201);
      const page2 = await app.read({ at: "items.1.name" });
      return { page2 };
    }
    "
  `);
});

test.each(PASSING)("the test of $title performs the steps of its check", async (check) => {
  const values = new Variables();
  const { done } = await performed(check, values);
  const written = [...(SETUPS[check.use] ?? []), ...check.steps];
  for (const { as } of written) if (as) values.set(as, "7 items");
  const isAnswer = (step) => step.do === "dialog";
  const inOrder = (list) => [list.filter(isAnswer), list.filter((step) => !isAnswer(step))].flat().map(meaningOf);
  const opening = written[0].do === "capture" ? 0 : done.length - written.length;
  expect(inOrder(done.slice(opening))).toEqual(inOrder(values.fill(written)));
});

test("any text from a model stays text", async () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: these are what a check may hold
  const placeholders = ["${unique}", "${today+1}", "${x}", "${x-2}", "${process.exit(1)}", "${page}"];
  const signs = [
    ..."\"'`\\$/*{}[]()\n\r\u2028\u202e\ud800 =",
    " >> ",
    "*/",
    "__proto__",
    "a",
    "é",
    "😀",
    ...placeholders,
  ];
  const text = fc.string({ unit: fc.constantFrom(...signs), maxLength: 6 });
  const engine = fc.constantFrom("", "text=", "label=", "row=", "testid=", "role=button[name=", "button ", "nth=");
  const target = fc
    .tuple(
      engine,
      fc.constantFrom("", '"', "'"),
      text.filter((words) => !/\$\{[utx]/.test(words)),
    )
    .map(([start, quote, words]) => `${start}${quote}a${words}${quote}${start.includes("[") ? "]" : ""}`);
  const pattern = text.filter(
    (source) => !source.includes("{$") && Expectation.safeParse({ expect: "url", matches: source }).success,
  );
  await fc.assert(
    fc.asyncProperty(text, text, target, pattern, async (one, other, target, matches) => {
      const list = [
        { do: "capture", as: "x" },
        { do: "fill", target, value: one },
        { do: "api", path: one, json: { [other]: [one] } },
        { expect: "url", matches },
        { expect: "sql", query: other, equals: [] },
      ];
      const check = Check.parse({ title: `a${one}a`, steps: list });
      const values = new Variables();
      const { head, done } = await performed(check, values, { id: one, text: other });
      values.set("x", "7 items");
      expect(head).toEqual([check.title, { annotation: { type: one, description: other } }]);
      expect(done.map(meaningOf)).toEqual(values.fill(check.steps).map(meaningOf));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("every kind of expectation, and every rule for targets, fails as in replay", async () => {
  const app = await startApp({
    "/": `${FORM}<script>console.error("boom")</script>`,
    "/api": (_, response) => response.end('{"a":[1]}'),
  });
  const session = new BrowserSession(shared.browser, app, { patienceMs: 1 });
  onTestFinished(() => session.close().then(app.stop));
  const untrue = steps`
    expect: text, target: "#out", equals: Idle
    expect: value, target: label=Size, equals: l
    expect: count, target: li, above: 2
    expect: present, target: text=Delete
    expect: absent, target: text=Inner
    expect: enabled, target: "#add"
    expect: checked, target: label=Agree
    expect: focused, target: "#email"
    expect: attribute, target: "#pad", name: lang
    expect: style, target: "#pad", name: display, equals: none
    expect: box, target: "#pad", of: height, equals: 60
    expect: url, contains: next
    expect: status, equals: 404
    expect: json, at: a, equals: [1, 2]
    expect: sql, query: select 1, equals: [{ a: 1 }]
    expect: download
    expect: mail
    expect: dialog
    expect: clipboard, contains: x
    expect: no-errors
    expect: pixel, target: "#pad", at: [1, 1], color: red
    expect: changed, target: "#pad"
    expect: unchanged, target: "#pad", not: true
    expect: moved, target: "#pad"
    expect: sound
    expect: tempo, equals: 120
    expect: in-viewport, target: "#list p"
    expect: silence, not: true
    do: click, target: li
    do: fill, target: label=Phone, value: "1"
    do: select, target: label=Size, value: Huge`;
  expect(new Set(untrue.flatMap((step) => step.expect ?? [])).size).toBe(Expectation.options.length);
  await session.page();
  for (const step of untrue) {
    const check = Check.parse({ title: "untrue", steps: [{ do: "api", path: "/api" }, step] });
    const { message } = await perform(session, check.steps);
    await expect(run(codeOf(check), driverOn(session)), JSON.stringify(step)).rejects.toThrow(message);
  }
});

test("what no step can express is left to Playwright", async () => {
  const app = await startApp(FORM);
  const session = new BrowserSession(shared.browser, app);
  onTestFinished(() => session.close().then(app.stop));
  const page = pageFor(driverOn(session));
  expect(() => page.url()).toThrow("No page is open yet");
  await page.goto("/");
  await page.getByTitle("Pad").click({ position: { x: 7, y: 7 } });
  expect(await page.locator("#out").textContent()).toBe("7");
  const rows = page.getByRole("listitem").filter({ has: page.getByText("powder") });
  expect(await rows.count()).toBe(1);
  expect(await page.evaluate(() => 1 + 1)).toBe(2);
});
