import { readFile } from "node:fs/promises";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { sharedBrowser, startApp, toolFor } from "../../../test/support/browser.ts";
import { steps } from "../../../test/support/browser-steps.ts";
import { Action, Expectation, Steps } from "../../domain/checks/steps.ts";
import { Refusal } from "../../domain/ports/tool.ts";

const shared = sharedBrowser();

async function withTool(site, work, options) {
  const app = await startApp(site);
  const { call, close } = toolFor(shared.browser, app, options);
  try {
    await work(call, app);
  } finally {
    await close();
    await app.stop();
  }
}

const sizeOf = ({ base64 }) => sharp(Buffer.from(base64, "base64")).metadata();

const LIST = `<title>List</title><h1>Shopping</h1><label>Item <input id=item></label>
  <button onclick="list.innerHTML+='<li><input type=checkbox class=got>'+item.value+'<button>Remove</button>';total.textContent++">Add</button>
  <select aria-label=Shop><option>Baker<option>Grocer</select><ul id=list></ul><p id=total>0</p><canvas id=chart></canvas>
  <div class=pen title=Pen style="cursor:pointer;height:9px"></div><a href=/about><img alt=Logo width=9 height=9> <b>About "us"</b></a>`;

describe("what a role is told", () => {
  test("the tool and its guide are small, and the guide names every step", async () => {
    const { name, description, shown } = toolFor(undefined, undefined).tool;
    expect(JSON.stringify({ name, description, schema: z.toJSONSchema(shown) }).length).toBeLessThan(1500);
    const guide = await readFile(new URL("../../../prompts/steps.md", import.meta.url), "utf8");
    expect(Buffer.byteLength(guide)).toBeLessThan(6500);
    expect(guide).not.toMatch(/\{\{|\}\}/);
    for (const { shape } of [...Action.options, ...Expectation.options]) {
      expect(guide).toMatch(new RegExp(`\\b${(shape.do ?? shape.expect).value}\\b`));
    }
  });

  test.each([
    [{ do: "clik", target: "a" }, /^step 2, `do`: "clik" is not one of goto, reload, back, click,/],
    [{ do: "click", selector: "a" }, /^step 2, `selector`: no such field; click takes target, at,/],
    [{ do: "fill", target: "a" }, /^step 2, `value`: is missing; fill takes target, value/],
    [{ do: "click", target: "a", button: 2 }, /^step 2, `button`: .*"left"\|"right"\|"middle"/],
    [{ expect: "text", target: "a" }, /^step 2: needs one of equals, contains/],
    ["click", /^step 2: must be an object with either `do` or `expect`/],
  ])("a wrong step gets one short error: %j", (step, message) => {
    const { issues } = Steps.safeParse([{ do: "reload" }, step]).error;
    expect(issues).toHaveLength(1);
    expect(issues[0].message).toMatch(message);
    expect(issues[0].message.length).toBeLessThan(300);
  });
});

describe.concurrent("the browser tool", () => {
  test("shows the page as targets that work, and then only what changed", () =>
    withTool(LIST, async (call) => {
      const { text } = await call({});
      expect(text).toContain('role=combobox[name="Shop"] = "Baker" of Baker, Grocer');
      expect(text).toContain("canvas #chart 300x150");
      expect(text).toContain('clickable .pen "Pen"');
      const targets = text.match(/role=\w+\[name=".*?[^\\]"\]/g);
      expect(targets).toHaveLength(4);
      const present = targets.map((target) => ({ expect: "count", target, equals: 1 }));
      expect((await call({ steps: present })).text).toBe("All 4 steps passed.\nPage /: no change.");

      const added = await call({
        steps: [
          { do: "fill", target: "#item", value: "Rye" },
          { do: "click", target: "text=Add" },
        ],
      });
      expect(added.text).toContain('row: checkbox .got | Rye | role=button[name="Remove"]');
      expect(added.text).toContain("+#total: 1");
      expect(added.text).not.toContain("Shopping");
      const idle = await call({
        steps: [
          { do: "click", target: "h1", proves: true },
          { expect: "present", target: "li" },
        ],
      });
      expect(idle.text).toContain("Step 1 proves nothing");
    }));

  test("knows a button by its icon or a part of its name, and a whole match wins", () =>
    withTool(
      `<p id=said></p>${[
        "<svg class='lucide lucide-x' width=9 height=9></svg>",
        "<svg class='ph-bold ph-x-circle' width=9 height=9></svg>",
        "<span class=-translate-x-1>Add tag</span>",
        "Add",
      ]
        .map((inner, index) => `<button onclick="said.textContent=${index}">${inner}</button>`)
        .join("")}`,
      async (call) => {
        expect((await call({})).text).toContain("button icon=x\nbutton icon=x-circle");
        const clicks = ["icon=x", "icon=x-c", "button=TAG", "button=add"];
        const steps = clicks.flatMap((target, index) => [`click ${target}`, `?text #said | ${index}`]);
        expect((await call({ steps })).text).toContain("All 8 steps passed.");
      },
    ));

  test("takes a plain box in a divided list for a row, and not the card that holds them all", () =>
    withTool(`<div class=card><div class=divide-y><div>Ann 5</div><div>Bob 7</div></div></div>`, async (call) => {
      expect((await call({ steps: ["?text row=Ann | equals=Ann 5"] })).text).toContain("The step passed.");
    }));

  test("takes a list item round a card for a row, no toast for one, and an option that shows before one that does not", () =>
    withTool(
      `<ul><li><div class=goal-card>Piano <b>5</b></div></li></ul>
      <ol><li data-sonner-toast>Piano created</li><li data-sonner-toast>Harp created</li></ol>
      <select><option>Euro<option>GBP</select><p role=option onclick="this.append('!')">GBP pound</p>`,
      async (call) => {
        const steps = ["?text row=Piano >> b | 5", "?count row=Piano | 1", "?absent row=Harp", "click option=GB"];
        expect((await call({ steps: [...steps, "?text pound!"] })).text).toContain("All 5 steps passed.");
      },
    ));

  test("leaves out what lies behind a modal dialog", () =>
    withTool(
      `<main aria-hidden=true><button>Behind</button></main><div role=dialog><button>OK</button></div>`,
      async (call) => {
        expect((await call({})).text).toBe('Page / "":\nrole=dialog:\n role=button[name="OK"]');
      },
    ));

  test("starts from fresh data and a set-up, follows a new app, and shows API and SQL answers", async () => {
    const site = {
      "/": LIST,
      "/add": (_, response, { disk }) =>
        response.end(`${Object.assign(disk, { rows: [...(disk.rows ?? []), { id: 1 }] }).rows.length}`),
    };
    const apps = [await startApp(site), await startApp("<h1>Other</h1>")];
    let [current] = apps;
    const setups = () => ({ stocked: [{ do: "api", path: "/add" }] });
    const { call, close } = toolFor(shared.browser, undefined, { app: async () => current, setups });
    expect((await call({ use: "stocked", steps: setups().stocked })).text).toBe(
      "The step passed.\nStep 1 answered 200 2",
    );
    expect((await call({ fresh: true, use: "stocked", sql: "select" })).text).toBe('The query gave 1 rows.\n{"id":1}');
    await expect(call({ use: "other" })).rejects.toThrow(Refusal);
    expect((await call({})).text).toContain("# Shopping");
    current = apps[1];
    expect((await call({})).text).toContain("# Other");
    await Promise.all([close(), ...apps.map((app) => app.stop())]);
  });

  test("10,000 rows and a console flood give bounded, searchable text", () =>
    withTool(
      `<ul id=list></ul><script>list.innerHTML=Array.from({length:10000},(_,n)=>'<li>Item '+n).join('');
      for(let n=0;n<50000;n++)console.error('flood '+n+'x'.repeat(500))</script>`,
      async (call) => {
        const { text } = await call({});
        expect(text.length).toBeLessThan(9000);
        expect(text).toMatch(/9\d\d\d more lines/);
        expect(text).toMatch(/! and \d+ more/);
        expect((await call({ find: "item 7777" })).text).toMatch(/^1 of .*\n.*7776\n.*Item 7777\n/);
      },
    ));

  test("pictures of a 12,000 px page, of motion and of sound stay within 2,000 px", async () => {
    const kept = [];
    const site = `<button onclick="const c=new AudioContext(),o=new OscillatorNode(c);o.connect(c.destination);o.start()">Play</button><div id=long style="height:12000px">Long</div>`;
    const work = async (call) => {
      const play = [{ do: "click", target: "button" }, { expect: "sound" }];
      const views = [
        { show: "full-screenshot" },
        { show: "screenshot", target: "#long" },
        { show: "frames" },
        { show: "spectrogram", steps: play },
      ];
      for (const view of views) {
        const { images, text } = await call(view);
        const { width, height } = await sizeOf(images[0]);
        expect(Math.max(width, height)).toBeLessThanOrEqual(2000);
        if (view.steps) expect(text).toMatch(/level 0\.7\d+ at 4(39|40|41) Hz/);
      }
    };
    await withTool(site, work, { onPicture: (_, extension) => kept.push(extension) });
    expect(kept).toEqual(["jpg", "jpg", "jpg", "jpg"]);
  });

  test("an alert on load, a popup and a download are reported, and work goes on", () =>
    withTool(
      {
        "/": `<script>alert("Welcome")</script><a href=/help target=_blank>Help</a> <a download=a.txt href="data:,a">Get</a>`,
        "/help": "Help",
      },
      async (call) => {
        const { text } = await call({
          steps: steps`
          do: click, target: text=Help
          do: tab, name: popup
          do: tab, name: main
          do: click, target: text=Get
          expect: download`,
        });
        expect(text).toMatch(/All 5 steps passed.*alert dialog, accepted: Welcome.*a new tab opened.*download: a.txt/s);
      },
    ));

  test("a page that spins for ever is reported, and work goes on", () =>
    withTool(`<button onclick="for(;;);">Spin</button>`, async (call) => {
      const reply = await call({ steps: [{ do: "click", target: "button" }] });
      expect(reply).toMatchObject({ isError: true, text: expect.stringContaining("The page hangs") });
      expect((await call({})).text).toContain('role=button[name="Spin"]');
    }));

  test("a page that crashes is reported, and work goes on", async () => {
    const app = await startApp("<h1>Fine</h1>");
    const contexts = [];
    const browser = {
      ...shared.browser,
      openContext: async (...given) => {
        contexts.push(await shared.browser.openContext(...given));
        return contexts.at(-1);
      },
    };
    const { call, close } = toolFor(browser, app);
    await call({});
    const [context] = contexts;
    const [page] = context.pages();
    const crashed = page.waitForEvent("crash", { timeout: 60_000 });
    (await context.newCDPSession(page)).send("Page.crash").catch(() => {});
    await crashed;
    expect((await call({ steps: [{ expect: "absent", target: "li" }] })).text).toContain("failed: The page crashed.");
    expect((await call({})).text).toContain("# Fine");
    await Promise.all([close(), app.stop()]);
  });

  test("lone surrogates and line separators do not leave the page", () =>
    withTool(
      `<p id=p></p><script>p.textContent=document.title='a\\ud83d b\\u2028c'+'😀'.repeat(500);console.error('x\\udc00\\u2028\\x1b[2Jy')</script>`,
      async (call) => {
        const { text } = await call({ steps: [{ expect: "text", target: "#p", equals: "other" }] });
        expect(text).toContain("a\ufffd b c");
        expect(text.isWellFormed()).toBe(true);
        for (const character of ["\u2028", "\x1b"]) expect(text).not.toContain(character);
      },
      { patienceMs: 1 },
    ));
});
