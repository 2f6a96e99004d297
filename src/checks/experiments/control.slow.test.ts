import { describe, expect, test } from "vitest";
import { replaySteps, sharedBrowser, startApp } from "../../../test/support/browser.ts";
import { replayAll } from "../replay.ts";

const shared = sharedBrowser();
const experiments = () => ["control"];
const replay = (site, steps) => replaySteps(shared.browser, site, steps, { experiments, patienceMs: 6000 });

const click = (target, proves) => ({ do: "click", target, proves });
const press = (key, proves) => ({ do: "press", key, proves });
const score = (wanted) => ({ expect: "text", target: "#n", ...wanted });
const game = (start = "") => `<p id=n>0</p><button id=go onclick="${start}">Start</button>
  <button id=add onclick="n.textContent++">Add</button><button id=dead>Dead</button>`;
const timer = (ms) => game(`setTimeout(() => n.textContent = 10, ${ms})`);
const FALLING = `<div id=piece style="position:absolute;left:100px;top:0;width:20px;height:20px;background:red"></div>
  <script>onkeydown = ({ key }) => {
    if (key === "Enter") setInterval(() => piece.style.top = piece.offsetTop + 20 + "px", 1500);
    if (key === "ArrowLeft") piece.style.left = "80px" }</script>`;
const moved = (direction) => ({ expect: "moved", target: "#piece", direction });

describe.concurrent("what comes about anyway is no proof", () => {
  test.each([
    ["a slow timer", timer(3000), [click("#go"), click("#dead", true), score({ above: 0 })]],
    ["a fast timer", timer(300), [click("#go"), click("#dead", true), score({ above: 0 })]],
    ["a timer, with no mark", timer(5000), [score({ equals: 0 }), click("#go"), click("#dead"), score({ above: 0 })]],
    ["a timer, though the button works", timer(3000), [click("#go"), click("#add", true), score({ above: 0 })]],
    ["a falling piece", FALLING, [press("Enter"), press("q", true), moved("down")]],
  ])("%s", async (_, site, steps) => {
    expect(await replay(site, steps)).toMatchObject({ status: "vacuous", problem: { step: steps.length - 1 } });
  });

  test("what polling brings", async () => {
    const site = {
      "/": `${game()}<script>setInterval(async () => n.textContent = await (await fetch("/n")).text(), 1100)</script>`,
      "/n": (_, response, { disk }) =>
        response.end(String(Number(Object.assign(disk, { n: (disk.n ?? 0) + 1 }).n > 3))),
    };
    const { status, problem } = await replay(site, [click("#dead", true), score({ equals: 1 })]);
    expect(status).toBe("vacuous");
    expect(problem.message).toContain("also passes with this action left out");
  });
});

describe.concurrent("an honest check survives", () => {
  test.each([
    ["a move that gravity does not make", FALLING, [press("Enter"), press("ArrowLeft", true), moved("left")]],
    ["an action that starts a timer", timer(1500), [click("#go", true), score({ equals: 10 })]],
    ["a repeated action", game(), [click("#add"), click("#add"), score({ above: 0 })]],
    [
      "some play between two readings",
      game(),
      [score({ equals: 0 }), click("#add"), click("#dead"), score({ above: 0 })],
    ],
    ["several marked actions", game(), [click("#add", true), click("#add", true), score({ above: 0 })]],
    [
      "a later action, where the first proves nothing",
      timer(3000),
      [click("#go"), click("#dead"), score({ equals: 10 }), click("#add"), score({ equals: 11 })],
    ],
  ])("%s", async (_, site, steps) => {
    expect(await replay(site, steps)).toEqual({ status: "passed", survived: ["control"] });
  });
});

test("an action does not share in the work of another that merely came before it", async () => {
  expect((await replay(game(), [click("#add"), click("#dead"), score({ above: 0 })])).status).toBe("vacuous");
  expect((await replay(game(), [click("#add"), click("#add", true), score({ above: 0 })])).status).toBe("vacuous");
});

test("no second replay is made of a still page, nor of a write to data that stays", async () => {
  const posting = `${game("fetch('/', { method: 'POST' }).then(() => n.textContent++)")}<script>setInterval(() => {}, 50)</script>`;
  for (const [site, survived] of [
    [game("n.textContent++"), ["control"]],
    [posting, []],
  ]) {
    const app = await startApp(site);
    const source = { capacity: 1, isNeverFresh: true, launch: async () => app };
    const checks = [{ title: "counts", steps: [click("#go", true), score({ equals: "1" })] }];
    const results = await replayAll({ browser: shared.browser, source, checks, setups: {}, experiments });
    expect(results).toEqual([{ status: "passed", survived }]);
    expect(app.requests.filter((request) => request === "GET /")).toHaveLength(1);
  }
});
