import { expect, test } from "vitest";
import { replaySteps, sharedBrowser, startApp, toolFor } from "../../../test/support/browser.ts";
import { steps } from "../../../test/support/browser-steps.ts";

const shared = sharedBrowser();
const passes = async (site, list) =>
  expect(await replaySteps(shared.browser, site, list)).toEqual({ status: "passed" });

const UNSEEN = {
  transparent: "<div style=opacity:0><section><p>$</p></section></div>",
  filtered: '<p style="filter:opacity(0)">$</p>',
  collapsed: '<div style="height:0;overflow:hidden;border:1px solid"><p>$</p></div>',
  shrunk: '<p style="transform:scale(0)">$</p>',
  tiny: "<p style=font-size:0>$</p>",
  reader: '<p style="position:absolute;width:1px;height:1px;overflow:hidden;white-space:nowrap">$</p>',
  clipped: '<p style="position:absolute;clip:rect(0 0 0 0)">$</p>',
  inset: '<p style="clip-path:inset(50%)">$</p>',
  pushed: '<div style="height:20px;overflow:hidden"><p style="margin:0;padding-top:60px">$</p></div>',
  banished: '<p style="position:absolute;left:-9999px">$</p>',
  drawer: '<p style="position:fixed;top:0;right:0;transform:translateX(100%)">$</p>',
  clear: "<p style=color:transparent>$</p>",
  white: "<p style=color:white>$</p>",
  camouflaged: '<div style="background:#123"><p style="color:#123">$</p></div>',
};
const SEEN = {
  faint: "<p style=opacity:.3>$</p>",
  scrolled: '<div style="height:20px;overflow:auto"><p style=margin-top:300px>$</p></div>',
  escaped: '<div style="height:0;overflow:hidden"><p style="position:absolute;right:0">$</p></div>',
  gradient: '<p style="color:transparent;background:linear-gradient(red,blue);background-clip:text">$</p>',
  hero: '<div style=position:relative><i style="position:absolute;inset:0;background:navy"></i><p style="position:relative;color:white">$</p></div>',
  shortened: '<p style="width:30px;overflow:hidden;text-overflow:ellipsis;white-space:nowrap">$</p>',
  slide:
    '<div style="width:99px;overflow:hidden"><div style="display:flex;transform:translateX(0)"><p style=min-width:99px>1<p>$</div></div>',
  later: '<p style="margin:2000px 0 500px;opacity:0;transition:opacity 1s">$</p>',
};
const pageOf = (kinds) =>
  Object.entries(kinds)
    .map(([name, html]) => html.replace("$", `${name}-words`))
    .join("");
const shows = (name, isSeen) => [
  { expect: isSeen ? "present" : "absent", target: `text=${name}-words` },
  { expect: "text", contains: `${name}-words`, not: !isSeen },
];

test("words count only where a person could read them, in a check and in the page's outline", async () => {
  const site = `<h1>Shed</h1>${pageOf(UNSEEN)}${pageOf(SEEN)}`;
  await passes(site, [
    ...Object.keys(UNSEEN).flatMap((name) => shows(name, false)),
    ...Object.keys(SEEN).flatMap((name) => shows(name, true)),
  ]);

  const app = await startApp(site);
  const { call, close } = toolFor(shared.browser, app);
  const { text } = await call({}).finally(() => close().then(app.stop));
  expect(text.match(/\w+(?=-words)/g)).toEqual(Object.keys(SEEN));
});

test("text is read through nested, slotted and closed shadow roots, in the order that it is drawn", () =>
  passes(
    `<x-card><b slot=end>last</b><i slot=nowhere>unslotted</i>middle</x-card>
    <script>
      document.querySelector("x-card").attachShadow({ mode: "open" }).innerHTML =
        "<style>p{margin:0}</style><p>first <slot></slot></p><x-inner><slot name=end></slot></x-inner><slot name=no>spare</slot>";
      document.querySelector("x-card").shadowRoot.querySelector("x-inner").attachShadow({ mode: "closed" }).innerHTML =
        "<p style=text-transform:uppercase>deep</p><p><slot></slot></p><p style=opacity:0>ghost</p>";
    </script>`,
    steps`
    expect: text, equals: first middle DEEP last spare
    expect: text, target: x-inner, equals: DEEP last
    expect: absent, target: text=ghost`,
  ));

const CONTROLS = `<style>
  .row .tools { opacity: 0 } .row { &:hover .tools { opacity: 1 } }
  .late { opacity: 0; animation: in .2s .3s forwards } @keyframes in { to { opacity: 1 } }
  .sr { position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0) }
  </style><p id=out>idle</p>
  <label><input type=checkbox style="opacity:0;position:absolute"><span>Frost</span></label>
  <label><span class=sr><input type=radio></span>Shade</label>
  <div class=row>Rake <span class=tools><button onclick="out.textContent='lent'">Lend</button></span></div>
  <div onmouseenter="this.lastChild.style.opacity=1">Hoe <button style=opacity:0 onclick="out.textContent='sold'">Sell</button></div>
  <button class=late onclick="out.textContent='began'">Begin</button>
  <button onclick="out.textContent='shut'">× <span class=sr>Shut</span></button>
  <div style=opacity:0><button onclick="out.textContent='confirmed'">Confirm</button></div>
  <div style="width:60px;overflow:hidden;white-space:nowrap">Far to the side <button onclick="out.textContent='tab'">Tab</button></div>
  <button style=opacity:0>Begin</button>`;

test("controls that are styled over, fade in or show on hover work, and one that never shows does not", async () => {
  await passes(
    CONTROLS,
    steps`
    expect: present, target: checkbox "Frost"
    expect: present, target: button "Lend"
    expect: absent, target: button "Confirm"
    do: click, target: button "Begin"
    expect: text, target: "#out", equals: began
    do: tick, target: label=Frost
    expect: checked, target: label=Frost
    do: click, target: radio "Shade"
    expect: checked, target: label=Shade
    do: click, target: button "Lend"
    expect: text, target: "#out", equals: lent
    do: click, target: button "Sell"
    expect: text, target: "#out", equals: sold
    do: click, target: button "Tab"
    expect: text, target: "#out", equals: tab
    do: click, target: text=Shut
    expect: text, target: "#out", equals: shut`,
  );
  const { problem } = await replaySteps(shared.browser, CONTROLS, steps`do: click, target: button "Confirm"`);
  expect(problem.message).toContain("is in the page but not visible");
});
