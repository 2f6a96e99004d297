import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { replaySteps, sharedBrowser, startApp, toolFor } from "../../../test/support/browser.ts";
import { temporaryFolder } from "../../../test/support/world.ts";
import { Mask } from "../../domain/util/secrets.ts";
import { captureFrontPage } from "../../sweep/front-page.ts";

const SECRET = "sk_live/4eC3'9H>>qL+y";
const shared = sharedBrowser({ mask: new Mask({ STRIPE_KEY: SECRET }) });

// Whatever shows the value is red, so a picture with no red in it does not show the value.
const RED = `style="color:red;font:bold 40px sans-serif;width:900px;margin:9px"`;
const showing = (value) => ({
  "/": `<h1 style="color:blue">Settings</h1><p ${RED}>Key: ${value.slice(0, 5)}<b>${value.slice(5)}</b></p>
    <p ${RED}>${value} <i>${value}</i></p><p style="color:red;font:bold 30px serif;width:20px;white-space:nowrap;margin:0">${value}</p>
    <select ${RED}><option>${value}</select><input ${RED} value="${value}"><textarea ${RED}>${value}</textarea><iframe width=950 src=/inner></iframe><div id=host></div>
    <canvas id=art width=600 height=40 style="position:absolute;top:0;left:300px"></canvas>
    <script>Object.assign(art.getContext("2d"), { fillStyle: "red", font: "bold 30px serif" }).fillText("${value}", 0, 30);
    host.attachShadow({ mode: "open" }).innerHTML = \`<p ${RED}>${value}</p>\`</script>`,
  "/inner": `<p ${RED}>${value}</p>`,
});

/** The rows of a picture in which red, or blue, stands out. */
async function rowsOf(color, image) {
  const { data, info } = await sharp(image).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const rows = new Set();
  for (let at = 0; at < data.length; at += 3) {
    if (data[at + (color === "red" ? 0 : 2)] - data[at + 1] > 120) rows.add(Math.floor(at / 3 / info.width));
  }
  return [...rows];
}

async function open(site) {
  const app = await startApp(site);
  const { call, close } = toolFor(shared.browser, app);
  onTestFinished(() => close().then(app.stop));
  return async (input) => {
    const { text, images, isError } = await call(input);
    expect(isError, text).toBeUndefined();
    return { text, image: images && Buffer.from(images[0].base64, "base64") };
  };
}

test.each([
  [SECRET, true],
  ["an ordinary value", false],
])("a page that shows %s: covered in every picture is %s", async (value, isCovered) => {
  const look = await open(showing(value));
  const pictures = [];
  for (const show of ["screenshot", "full-screenshot", "frames"]) pictures.push(await look({ show }));
  pictures.push(await look({ show: "screenshot", target: "body" }));
  for (const { text } of pictures) expect(text.includes("grey box"), text).toBe(isCovered);

  const picturesDir = temporaryFolder();
  const steps = [{ expect: "present", target: "h1" }];
  const replayed = await replaySteps(shared.browser, showing(value), steps, { picturesDir });
  pictures.push({ image: readFileSync(join(picturesDir, replayed.pictures.after)) });

  for (const { image } of pictures) {
    expect((await rowsOf("red", image)).length === 0).toBe(isCovered);
    expect(await rowsOf("blue", image), "the rest of the page").not.toEqual([]);
  }
});

test("the pictures of a front page say that the grey box is the harness's", async () => {
  const app = await startApp(showing(SECRET));
  onTestFinished(app.stop);
  const { pictures } = await captureFrontPage(shared.browser, app);
  expect(pictures.map(({ caption }) => caption.includes("grey box"))).toEqual([true, true, true]);
});

test("a picture of the whole page has a sticky header at its top, and leaves the page where it was", async () => {
  const look =
    await open(`<body style="margin:0"><header style="position:sticky;top:0;height:40px;background:red"></header>
    <div style="height:1300px"></div><button onclick="this.textContent=scrollY>500?'Low':'High'" style="position:fixed;top:99px">Where</button>
    <script>scrollTo(0, 540)</script>`);
  const { image } = await look({ show: "full-screenshot" });
  expect(Math.max(...(await rowsOf("red", image)))).toBeCloseTo(40, -1);
  await look({
    steps: [
      { do: "click", target: "button" },
      { expect: "text", target: "button", equals: "Low" },
    ],
  });
});
