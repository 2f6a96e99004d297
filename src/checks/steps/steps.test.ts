import { describe, expect, test } from "vitest";
import { replaySteps, sharedBrowser, startApp, toolFor } from "../../../test/support/browser.ts";
import { steps } from "../../../test/support/browser-steps.ts";
import { toneFile } from "./uploads.ts";

const shared = sharedBrowser();
const passes = async (site, list, options) =>
  expect(await replaySteps(shared.browser, site, list, options)).toEqual({ status: "passed" });

const FORM = `<title>Form</title><h2 style="text-transform:uppercase">Your order</h2><p id=out>idle</p>
<label>Email <input id=email></label><input placeholder="Search notes" onkeyup="out.textContent='key '+event.key">
<select aria-label=Size><option value=s>Small<option value=l>Large</select>
<label><input type=checkbox style="display:none" onchange="add.disabled=!this.checked">Agree</label>
<button id=add disabled onclick="out.textContent='add'">Add</button><button onclick="out.textContent='all'">Add all</button>
<div role=combobox aria-label=Fruit onclick="fruits.hidden=false">Pick</div>
<div id=fruits hidden><div role=option onclick="out.textContent='pear'">Pear</div></div>
<div id=pad style="width:200px;height:50px;color:red" data-kind=pad title="Touch pad" ondblclick="out.textContent='double'"
  oncontextmenu="out.textContent='menu';return false" onclick="out.textContent=event.offsetX+(event.shiftKey?' shift':'')"></div>
<style>li button{display:none} li:hover button{display:inline}</style>
<ul><li><span>Milk powder</span> <button class=x onclick="this.parentNode.remove()">Delete</button>
<li><span>Milk</span> <button class=x onclick="this.parentNode.remove()">Delete</button><li>It's >> odd</ul>
<div id=list style="height:60px;overflow:auto" onscroll="out.textContent='scrolled'"><p style="height:900px">Long</div>`;

describe.concurrent("steps and expectations", () => {
  test("forms, pointers and the ways to write a target", () =>
    passes(
      FORM,
      steps`
      expect: text, target: h2, equals: Your order
      expect: text, contains: YOUR ORDER
      do: fill, target: label=email, value: ann
      do: type, target: 'textbox "Email"', value: "@example.com"
      expect: value, target: "#email", equals: ann@example.com
      expect: focused, target: "#email"
      do: press, key: backspace, times: 4
      expect: value, target: "#email", matches: example$
      do: press, key: Ctrl+A
      do: press, key: Del
      expect: value, target: "#email", equals: ""
      do: press, target: placeholder=Search, key: down
      expect: text, target: "#out", equals: key ArrowDown
      do: select, target: 'role=combobox[name="Size"]', value: Large
      expect: value, target: label=Size, equals: l
      expect: count, target: select option, equals: 2
      do: select, target: label=Fruit, value: Pear
      expect: text, target: "#out", equals: pear
      expect: enabled, target: "#add", equals: false
      do: tick, target: label=Agree
      expect: checked, target: label=Agree
      do: click, target: text=Add
      expect: text, target: "#out", equals: add
      do: click, target: title=Touch pad, at: [25%, 10], keys: [Shift]
      expect: text, target: "#out", equals: 50 shift
      do: click, target: "#pad", double: true
      expect: text, target: "#out", equals: double
      do: click, target: "#pad", button: right
      expect: text, target: "#out", equals: menu
      expect: attribute, target: "#pad", name: data-kind, equals: pad
      expect: attribute, target: "#pad", name: hidden, not: true
      expect: style, target: "#pad", name: color, equals: "rgb(255, 0, 0)"
      expect: box, target: "#pad", of: width, equals: 200
      do: click, target: 'row=Milk >> role=button[name="Delete"]'
      expect: absent, target: 'text="Milk"'
      expect: present, target: 'role=listitem:has-text("It''s >> odd")'
      do: hover, target: li >> nth=0
      expect: present, target: .x
      do: scroll, target: "#list", by: [0, 200]
      expect: text, target: "#out", equals: scrolled
      do: click, target: .x
      expect: count, target: li, below: 2
      expect: no-errors`,
    ));

  test("cards as rows, a covered checkbox, and a countdown that sets each timer after rendering", () =>
    passes(
      `<div class="rounded"><h2>Staff</h2>
        <div class="p-4 shadow"><h3>Ann</h3><p><button onclick="this.remove()">Edit</button></div>
        <div class="staff-card"><div class="flex flex-row"><h3>Bob</h3></div><button onclick="this.remove()">Edit</button></div></div>
      <label style="position:relative"><input type=checkbox><span style="position:absolute;inset:-5px"></span>Notify</label>
      <p id=left>300</p><script>setInterval(()=>{},30000); const {port1,port2}=new MessageChannel(); let hops=0;
      const tick=()=>setTimeout(()=>--left.textContent&&port2.postMessage(0),1000); tick();
      port1.onmessage=()=>++hops%4?port2.postMessage(0):tick()</script>`,
      steps`
      do: click, target: row=Bob >> text=Edit
      expect: absent, target: row=Bob >> text=Edit
      expect: present, target: row=Ann >> text=Edit
      do: tick, target: label=Notify
      expect: checked, target: label=Notify
      do: clock, advance: 5m
      expect: text, target: "#left", equals: 0`,
    ));

  test("navigation, tabs, users and the size of the window", () =>
    passes(
      {
        "/": `<a href=/next>Next</a> <a href=/next?new target=_blank>New</a><button onclick="localStorage.who='Ann'">In</button>
          <p id=who></p><script>who.textContent=localStorage.who??'nobody'</script>`,
        "/next":
          "<style media=print>button { display: none }</style><meta charset=utf-8><a download=café.png onclick=\"href=document.createElement('canvas').toDataURL()\" href>Save</a><button onclick=print()>Print</button><h1>Next page</h1><form action=/find><input name=q></form>",
        "/find": (_, response) => setTimeout(() => response.setHeader("content-type", "text/html").end("<input>"), 300),
      },
      steps`
      do: click, target: text=Next
      expect: url, equals: /next
      do: click, target: text=Save
      expect: download, name: café.png, equals: PNG 300x150
      do: resize, width: 375, print: true
      expect: absent, target: button
      do: resize, width: 375
      do: click, target: text=Print
      expect: dialog, equals: print
      expect: box, target: h1, of: width, below: 376
      do: back
      do: click, target: 'text="In"'
      do: tab, name: second, path: /
      expect: text, target: "#who", equals: Ann
      do: user, name: bob
      expect: text, target: "#who", equals: nobody
      do: user, name: main
      do: click, target: text=New
      do: tab, name: popup
      expect: url, equals: /next?new
      do: press, target: input, key: Enter
      do: fill, target: input, value: On the new page
      expect: url, contains: /find
      expect: value, target: input, equals: On the new page`,
    ));

  test("dialogs, files and the clipboard", () =>
    passes(
      `<p id=out>idle</p><button id=ask onclick="out.textContent=prompt('Your name?')">Ask</button>
      <button id=sure onclick="out.textContent=confirm('Sure?')">Sure</button>
      <input type=file hidden id=file onchange="show(this.files[0])"><button id=pick onclick="file.click()">Pick</button>
      <a download="list (1).csv" href="data:text/csv,a%2Cb">Export</a>
      <button id=copy onclick="navigator.clipboard.writeText('copied')">Copy</button>
      <script>async function show(f){ out.textContent = f.type + ' ' + (f.type.startsWith('image') ? (await createImageBitmap(f)).width
        : f.type.startsWith('audio') ? Math.round((await new AudioContext().decodeAudioData(await f.arrayBuffer())).duration) : await f.text()) }</script>`,
      steps`
      do: click, target: "#ask"
      do: dialog, value: Ann
      expect: dialog, contains: your name
      expect: text, target: "#out", equals: Ann
      do: dialog, accept: false
      do: click, target: "#sure"
      expect: text, target: "#out", equals: false
      do: click, target: "#sure"
      expect: text, target: "#out", equals: true
      do: upload, target: "#file", name: a.csv, text: 你好
      expect: text, target: "#out", equals: text/csv 你好
      do: upload, target: "#pick", name: a.jpg, picture: { color: red, width: 30 }
      expect: text, target: "#out", equals: image/jpeg 30
      do: upload, target: "#file", name: a.txt, base64: aGk=
      expect: text, target: "#out", equals: text/plain hi
      do: upload, target: "#file", name: a.wav, hz: 440
      expect: text, target: "#out", matches: ^audio.* 2$
      do: click, target: text=Export
      expect: download, name: "list (*).csv", equals: "a,b"
      do: click, target: "#copy"
      expect: clipboard, equals: copied`,
    ));

  test("captured, unique and dated values, and the clock", () =>
    passes(
      `<p id=total>Total: $1,200.50</p><button onclick="total.textContent='Total: $1,202.50'">More</button><input id=f>
      <p id=day></p><p id=ticks>0</p><p id=late>waiting</p>
      <script>day.textContent=new Date().toISOString().slice(0,10); setInterval(()=>ticks.textContent++,60000);
      setTimeout(()=>late.textContent='rang',25*60000)</script>`,
      steps`
      do: capture, as: total, target: "#total"
      do: click, target: button
      expect: text, target: "#total", above: "\${total+1.9}", below: "\${total+2.1}"
      do: fill, target: "#f", value: "\${unique} \${7*7}"
      expect: value, target: "#f", matches: '^[a-z]{8} .{6}$', contains: "\${unique}"
      do: clock, advance: 25m
      expect: text, target: "#late", equals: rang
      expect: text, target: "#ticks", above: 24, below: 28
      do: clock, advance: 2d
      do: capture, as: later, target: "#day"
      do: reload
      expect: text, target: "#day", equals: "\${later}", not: true
      expect: text, target: "body", matches: "\${today}|\${today-1}"`,
    ));

  test("the API with the page's cookies, and SQL", () =>
    passes(
      {
        "/": "<script>document.cookie='who=ann'</script>Hello",
        "/items"(request, response, { disk }) {
          request.on("data", (body) => {
            disk.rows = [{ id: 7, done: 1, ...JSON.parse(body) }];
            response
              .writeHead(201)
              .end(JSON.stringify({ items: disk.rows, cookie: request.headers.cookie, key: request.headers.key }));
          });
        },
        "/items/7": (_, response) => response.writeHead(410).end(),
      },
      steps`
      do: goto, path: /
      do: api, service: web, path: /items, json: { name: Rye }, headers: { key: k }, proves: true
      expect: status, equals: 201
      expect: json, at: "items[0].name", equals: Rye
      expect: json, at: items.length, above: 0
      expect: json, contains: { cookie: who=ann, key: k, items: [{ name: Rye }] }
      do: capture, as: id, at: items.0.id
      expect: sql, query: select * from items, equals: [{ id: "\${id}", done: true, name: Rye }]
      do: api, method: delete, path: "/items/\${id}"
      expect: status, above: 399`,
    ));

  test("drawing, and dragging with the pointer and with drag events", () =>
    passes(
      `<canvas id=c width=200 height=100 onmousemove="event.buttons&&this.getContext('2d').fillRect(event.offsetX-4,event.offsetY-4,8,8)"></canvas>
      <p id=card draggable=true style="width:80px">Card</p>
      <div id=done style="height:80px" ondragover="return false" ondrop="this.append(card)">Done</div>`,
      steps`
      do: draw, target: "#c", points: [[10, 10], [60, 10], [60, 60]]
      expect: pixel, target: "#c", at: [35, 10], color: black
      expect: pixel, target: "#c", at: [35, 35], color: "#fff"
      expect: changed, target: "#c"
      expect: unchanged, target: "#c", region: [50%, 0, 50%, 100%]
      do: drag, target: "#card", to: "#done"
      expect: present, target: "#done #card"
      expect: moved, target: "#card", direction: down`,
    ));

  test("sound from a media element, its level, and a short note", () =>
    passes(
      {
        "/": `<audio id=a src=/tone.wav loop></audio><button id=play onclick="a.play()">Play</button>
          <button id=soft onclick="a.volume=0.1">Soft</button><button id=stop onclick="a.pause()">Stop</button>
          <button id=free onclick="new Audio('/tone.wav').play()">Free</button>
          <button id=blip onclick="const c=new AudioContext(),o=new OscillatorNode(c,{frequency:880,type:'square'});o.connect(c.destination);o.start();o.stop(0.1)">Blip</button>`,
        "/tone.wav": (_, response) => response.writeHead(200, { "content-type": "audio/wav" }).end(toneFile(330)),
      },
      steps`
      do: click, target: "#play", proves: true
      expect: sound, hz: 330, above: 0.3
      do: click, target: "#soft"
      expect: sound, below: 0.05
      do: click, target: "#stop", proves: true
      expect: silence
      do: click, target: "#blip"
      expect: sound, hz: 880
      do: click, target: "#free"
      expect: sound, hz: 330`,
    ));

  test("each expectation fails where it is untrue, and says what was there", async () => {
    const app = await startApp({
      "/": `${FORM}<script>console.error("boom")</script>`,
      "/api": (_, response) => response.end('{"a":[1]}'),
    });
    const { call, close } = toolFor(shared.browser, app, { patienceMs: 1 });
    const cases = steps`
      saw: '"idle"', expect: text, target: "#out", equals: Idle
      saw: '""', expect: text, target: "#fruits", contains: Pear
      saw: '"s"', expect: value, target: label=Size, equals: l
      saw: "3", expect: count, target: li, above: 3
      saw: 0 visible, expect: present, target: .x
      saw: 3 visible, expect: absent, target: li
      saw: it not enabled, expect: enabled, target: "#add"
      saw: it not checked, expect: checked, target: label=Agree
      saw: it not focused, expect: focused, target: "#email"
      saw: nothing, expect: attribute, target: "#pad", name: lang
      saw: '"block"', expect: style, target: "#pad", name: display, equals: none
      saw: "50", expect: box, target: "#pad", of: height, equals: 60
      saw: '"/"', expect: url, contains: next
      saw: "200", expect: status, equals: 404
      saw: "[1]", expect: json, at: a, equals: [1, 2]
      saw: nothing there, expect: json, at: b, equals: null
      saw: "[]", expect: sql, query: select 1, equals: [{ a: 1 }]
      saw: nothing, expect: download
      saw: nothing, expect: dialog
      saw: '""', expect: clipboard, contains: x
      saw: '"console error: boom"', expect: no-errors
      saw: "#ffffff", expect: pixel, target: "#pad", at: [1, 1], color: red
      saw: 0 changed, expect: changed, target: "#pad"
      saw: a move of 0, expect: moved, target: "#pad"
      saw: silence, expect: sound
      saw: silence, expect: silence, not: true`;
    await call({});
    for (const { saw, ...step } of cases) {
      const { text } = await call({ steps: [{ do: "api", path: "/api" }, step], show: "logs" });
      expect(text, step.expect).toMatch(/^Step 2 of 2 failed: Expected /);
      expect(text).toContain(`but saw ${saw}`);
    }
    await close();
    await app.stop();
  });
});
