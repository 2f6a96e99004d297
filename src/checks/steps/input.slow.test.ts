import { describe, expect, test } from "vitest";
import { replaySteps, sharedBrowser } from "../../../test/support/browser.ts";
import { steps } from "../../../test/support/browser-steps.ts";

const shared = sharedBrowser();
const passes = async (site, list) =>
  expect(await replaySteps(shared.browser, site, list)).toEqual({ status: "passed" });

const WIDGETS = `<p id=out></p>
<div role=slider tabindex=0 aria-label=Heat aria-valuenow=50 aria-valuetext="50 degrees" id=heat>o</div>
<div role=spinbutton tabindex=0 aria-label=Pots aria-valuenow=2 id=pots>2</div>
<div role=slider aria-label=Mix aria-valuenow=0 aria-valuemax=10 style=width:200px onclick="this.ariaValueNow=Math.round(event.offsetX/20)">-</div>
<button role=switch aria-checked=false aria-label=Lamp onclick="this.ariaChecked=this.ariaChecked!='true'">.</button>
<ul role=listbox aria-label=Soil onclick="for (const o of this.children) o.ariaSelected = o == event.target">
  <li role=option aria-selected=true>Clay<li role=option>Sand</ul>
<button role=combobox aria-label=Path aria-controls=paths id=path onclick="paths.hidden=false">None</button>
<div role=listbox id=paths hidden onclick="path.textContent=event.target.textContent;this.hidden=true"><p role=option>Sand</div>
<div role=combobox aria-label=Seed><input id=seed oninput="seeds.hidden=!this.value"></div>
<div role=listbox id=seeds hidden onclick="seed.value='Dill';out.textContent='chosen'"><p role=option>Dill</div>
<div role=textbox tabindex=0 aria-label=Tag id=tag style=min-height:1em>old</div>
<script>
  const stepper = (keys) => ({ key, target }) => { target.ariaValueNow = +target.ariaValueNow + (keys[key] ?? 0) };
  heat.onkeydown = stepper({ ArrowLeft: -0.5, ArrowRight: 0.5, PageDown: -10, PageUp: 10 });
  pots.onkeydown = stepper({ ArrowDown: -2, ArrowUp: 2 });
  tag.onkeydown = ({ key }) => {
    if (key == "Backspace") tag.textContent = tag.textContent.slice(0, -1);
    if (key.length == 1) tag.textContent += key;
  };
</script>`;

const list = (script) => `<style>p{padding:12px;user-select:none}</style><main><p>Ash<p>Elm<p>Oak</main><script>
  let timer, row, down;
  onpointerup = ({ target }) => { clearTimeout(timer); if (row && row != target) target.after(row); row = down = null };
  ${script}</script>`;
const cancelling = "onpointermove = (e) => { if (down && Math.abs(e.y - down.y) > 4) clearTimeout(timer) };";

describe.concurrent("input as a person gives it", () => {
  test("typing goes after what is there, unless the caret was placed, and every character is a key", () =>
    passes(
      `<input aria-label=First autofocus value=ab><div contenteditable aria-label=Diary><p>Rain</p><p>Wind</p></div>
      <x-field></x-field><p id=keys></p>
      <script>document.querySelector("x-field").attachShadow({ mode: "open" }).innerHTML = "<input type=number value=4>";
      onkeydown = ({ key }) => keys.append(key.length < 3 ? key : "")</script>`,
      steps`
      do: type, target: label=First, value: c
      do: press, target: label=First, key: Home
      do: type, target: label=First, value: ñ
      expect: value, target: label=First, equals: ñabc
      do: type, target: label=Diary, value: y日🌧
      expect: text, target: label=Diary, equals: Rain Windy日🌧
      do: type, target: x-field, value: 2
      expect: value, target: x-field, equals: 42
      do: press, key: ж
      expect: text, target: "#keys", equals: cñy日🌧2ж`,
    ));

  test("ARIA widgets are set and read as native fields are", async () => {
    await passes(
      WIDGETS,
      steps`
      expect: value, target: label=Heat, equals: 50 degrees
      do: fill, target: label=Heat, value: 31.5
      expect: value, target: label=Heat, equals: 31.5
      do: fill, target: label=Pots, value: 8
      expect: value, target: label=Pots, equals: 8
      do: fill, target: label=Mix, value: 7
      expect: value, target: label=Mix, equals: 7
      do: fill, target: label=Lamp, value: true
      expect: value, target: label=Lamp, equals: true
      do: select, target: label=Path, value: Sand
      expect: value, target: label=Path, equals: Sand
      expect: value, target: label=Soil, equals: Clay
      do: select, target: label=Soil, value: Sand
      expect: value, target: label=Soil, equals: Sand
      do: select, target: label=Seed, value: Dill
      expect: value, target: label=Seed, equals: Dill
      expect: text, target: "#out", equals: chosen
      do: fill, target: label=Tag, value: née
      expect: value, target: label=Tag, equals: née`,
    );
    const { problem } = await replaySteps(shared.browser, WIDGETS, steps`do: fill, target: label=Pots, value: 5`);
    expect(problem.message).toBe("label=Pots cannot be set to 5: it stops at 6.");
  });

  test("a check's clipboard reaches its other pages and users, and no other check", async () => {
    const site = `<input aria-label=Code><textarea aria-label=Pad></textarea>
      <button onclick="navigator.clipboard.writeText('link')">Share</button>`;
    await passes(
      site,
      steps`
      do: fill, target: label=Code, value: moss
      do: press, key: Control+a
      do: press, key: Control+x
      do: reload
      do: press, target: label=Pad, key: Control+v
      expect: value, target: label=Pad, equals: moss
      do: click, target: button "Share"
      do: user, name: guest
      do: press, target: label=Pad, key: Control+v
      expect: value, target: label=Pad, equals: link`,
    );
    await passes(
      site,
      steps`
      do: press, target: label=Pad, key: Control+v
      do: type, value: "!"
      expect: value, target: label=Pad, equals: "!"`,
    );
  });

  test("file pickers take an upload, and what is written through them is a download", () =>
    passes(
      `<p id=out></p><script>let kept; const put = async (handle, text) => new Blob([text]).stream().pipeTo(await handle.createWritable())</script>
      <button onclick="showOpenFilePicker().then(async ([h]) => out.textContent = await (await (kept = h).getFile()).text())">Open</button>
      <button onclick="put(kept, 'edited')">Save</button>
      <button onclick="showSaveFilePicker({ types: [{ accept: { 'text/csv': ['.csv'] } }] }).then((h) => put(h, 'a,b'))">Export</button>
      <button onclick="showDirectoryPicker().then(async (d) => out.textContent = await Array.fromAsync(d.keys()))">Import all</button>
      <button onclick="showDirectoryPicker().then(async (d) => put(await d.getFileHandle('all.txt', { create: true }), 'all'))">Back up</button>`,
      steps`
      do: upload, target: button "Open", name: plan.md, text: dig
      expect: text, target: "#out", equals: dig
      do: click, target: button "Save"
      expect: download, name: plan.md, equals: edited
      do: click, target: button "Export"
      expect: download, name: "*.csv", equals: "a,b"
      do: upload, target: button "Import all", name: one.txt, text: "1"
      expect: text, target: "#out", equals: one.txt
      do: click, target: button "Back up"
      expect: download, name: all.txt, equals: all`,
    ));

  test.each([
    [
      "a short hold",
      `${cancelling} onpointerdown = (e) => { down = e; timer = setTimeout(() => row = e.target, 200) }`,
    ],
    [
      "a long hold",
      `${cancelling} onpointerdown = (e) => { down = e; timer = setTimeout(() => row = e.target, 1200) }`,
    ],
    [
      "no hold",
      `${cancelling} onpointerdown = (e) => { down = e; row = e.target; timer = setTimeout(() => row = null, 1900) }`,
    ],
  ])("a row is dragged where that needs %s", (_, script) =>
    passes(
      list(script),
      steps`
      do: drag, target: text=Ash, to: text=Oak
      expect: text, target: main, equals: Elm Oak Ash`,
    ),
  );

  test("controls that never stop moving are hovered and clicked", () =>
    passes(
      `<style>@keyframes fly { to { translate: 600px } }</style><p id=out></p>
      <div style="animation:fly 1s linear infinite alternate"><button onclick="out.append('a')">Bee</button></div>
      <button id=leaf style="margin-top:1500px;padding:30px" onclick="out.append('b')">Leaf</button>
      <script>(function sway(t) { leaf.style.translate = 9 * Math.sin(t / 99) + "px"; requestAnimationFrame(sway) })(0)</script>`,
      steps`
      do: hover, target: button "Bee"
      do: click, target: button "Bee"
      do: click, target: button "Leaf"
      expect: text, target: "#out", equals: ab`,
    ));

  test("the clock runs a loop of animation frames, and no frame that was cancelled", () =>
    passes(
      `<p id=out></p><script>
      let last = performance.now(), played = 0;
      (function loop(now) {
        played += Math.min(now - last, 100); last = now; out.textContent = Math.floor(played / 1000);
        requestAnimationFrame(loop); cancelAnimationFrame(requestAnimationFrame(() => played = NaN));
      })(last)</script>`,
      steps`
      do: clock, advance: 20s
      expect: text, target: "#out", above: 18, below: 60`,
    ));
});
