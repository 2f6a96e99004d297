import { steps } from "./browser-steps.ts";

/** Each has a page that works, a check of it, and edits that each break the page, with what the check then says. */
const situation = (path, page, list, ...breaks) => ({ path, page, steps: [{ do: "goto", path }, ...list], breaks });

export const SITUATIONS = {
  "touch and swipe": situation(
    "/touch",
    `<p id=kind></p><div id=pad style="height:200px;touch-action:none">Pad</div><p id=out>idle</p><script>
    kind.textContent = matchMedia("(pointer: coarse)").matches ? "finger" : "mouse"; let from;
    pad.addEventListener("touchstart", (e) => { from = e.touches[0].clientX });
    pad.addEventListener("touchend", (e) => { out.textContent = "moved " + Math.round(e.changedTouches[0].clientX - from) });
    kind.onclick = () => out.textContent = "tapped"</script>`,
    steps`
    do: swipe, target: "#pad", by: [-120, 0], proves: true
    expect: text, target: "#out", equals: moved -120
    do: resize, width: 390, touch: true
    do: tap, target: text=finger
    expect: text, target: "#out", equals: tapped`,
    ["touchend", "mouseup", /moved -120/],
  ),
  "seeded storage": situation(
    "/seeded",
    `<p id=out></p><button onclick="out.textContent=JSON.parse(localStorage.old).name+sessionStorage.tab+document.cookie">Import</button>
    <script>onpagehide = () => localStorage.old = "{}"</script>`,
    steps`
    do: storage, local: { old: { name: Ann } }, session: { tab: "2" }, cookies: { a: b }
    do: click, target: button, proves: true
    expect: text, target: "#out", equals: Ann2a=b
    do: reload
    do: click, target: button
    expect: text, target: "#out", equals: undefined2a=b`,
    [").name", ").title", /Ann2a=b/],
  ),
  "failed, slow and offline requests": situation(
    "/requests",
    `<p id=out>idle</p><p id=net></p><button id=load>Load</button><script>
    onoffline = () => net.textContent = "No connection";
    load.onclick = async () => { out.textContent = "Loading";
      try { const { ok } = await fetch("/items"); out.textContent = ok ? "Loaded" : "Server trouble" }
      catch (error) { console.error(error); out.textContent = "Unreachable" } }</script>`,
    steps`
    do: intercept, path: /item*, status: 503
    do: click, target: button, proves: true
    expect: text, target: "#out", equals: Server trouble
    do: intercept, path: /item*, fail: true
    do: click, target: button
    expect: text, target: "#out", equals: Unreachable
    expect: no-errors
    do: intercept, path: /item*, delay: 4000
    do: click, target: button
    expect: text, target: "#out", equals: Loading
    do: intercept, path: /item*
    expect: text, target: "#out", equals: Loaded
    do: offline
    expect: text, target: "#net", equals: No connection
    do: click, target: button
    expect: text, target: "#out", equals: Unreachable`,
    ["ok ?", "true ?", /Server trouble/],
  ),
  "a download that is uploaded and opened": situation(
    "/exports",
    `<a id=save download=game.html>Export</a><input type=file id=file onchange="this.files[0].text().then((text) => out.textContent = this.files[0].name + text.slice(0, 3))"><p id=out></p>
    <script>const data = "Promise.resolve('Level 1')";
    save.href = URL.createObjectURL(new Blob(["<h1></h1><script>" + data + ".then((text) => document.querySelector('h1').textContent = localStorage.level = text)</" + "script>"]))</script>`,
    steps`
    do: click, target: "#save", proves: true
    expect: download, name: "*.html"
    do: upload, target: "#file", download: "*.html"
    expect: text, target: "#out", equals: game.html<h1
    do: open
    expect: text, target: h1, equals: Level 1`,
    [
      "Promise.resolve('Level 1')",
      `fetch('" + origin + "/items', { mode: 'no-cors' }).then(() => 'Level 1')`,
      /Level 1/,
    ],
  ),
  "a disabled control": situation(
    "/disabled",
    `<input disabled><button aria-disabled=true onclick="if (!this.ariaDisabled) out.textContent='bought'">Buy</button><p id=out>idle</p>`,
    steps`
    do: fill, target: input, value: x, try: true
    do: click, target: button, try: true
    expect: text, target: "#out", equals: idle
    do: resize, width: 600
    expect: box, target: "#out", of: width, below: 600`,
    ["if (!this.ariaDisabled)", "", /bought/],
  ),
  "a menu in the viewport": situation(
    "/menu",
    `<button onclick="menu.hidden=false">Menu</button><p id=menu hidden style="position:absolute;top:100px;height:200px">Items`,
    steps`
    do: click, target: button, proves: true
    expect: in-viewport, target: "#menu"`,
    ["top:100px", "top:684px", /saw 50% of it/],
  ),
  "a pause that lasts": situation(
    "/pause",
    `<p id=out>0</p><button onclick="clearInterval(game)">Pause</button><script>game = setInterval(() => out.textContent++, 1200)</script>`,
    steps`
    do: click, target: button, proves: true
    do: capture, as: score, target: "#out"
    expect: text, target: "#out", equals: "\${score}", for: 2500`,
    ["clearInterval(game)", "", /Expected the text of #out/],
  ),
  "a tempo": situation(
    "/tempo",
    `<button id=play>Play</button><script>play.onclick = () => { const audio = new AudioContext();
      for (let beat = 0; beat < 60; beat++) { if (beat % 4 == 3) continue;
        const [tone, gain, at] = [new OscillatorNode(audio, { frequency: beat % 2 ? 880 : 70 }), new GainNode(audio), 0.1 + beat * 60 / 200];
        gain.gain.setTargetAtTime(0, at, 0.06); tone.connect(gain).connect(audio.destination); tone.start(at); tone.stop(at + 0.3) } }</script>`,
    steps`
    do: click, target: button, proves: true
    expect: tempo, equals: 200`,
    ["/ 200", "/ 180", /saw 1(7[6-9]|8[0-4]) notes a minute/],
  ),
};
