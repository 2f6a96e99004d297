// Redraws the pictures of the scored design examples from their pages.
//
//   node scripts/draw-examples.mjs [path to Chrome or Chromium]
//
// The scores describe the pictures as drawn with these Debian packages, so install them first:
// fonts-cabin fonts-ebgaramond fonts-inter fonts-league-spartan fonts-liberation fonts-routed-gothic
import { readdir, writeFile } from "node:fs/promises";
import { chromium } from "playwright-core";
import sharp from "sharp";
import which from "which";

const MAX_BYTES = 90_000;
const examples = new URL("../prompts/design-examples/", import.meta.url);
const pages = new URL("pages/", examples);

/** The best JPEG within the limit: these pictures are sent with every request that scores a design. */
async function compress(screenshot, name) {
  for (let quality = 85; quality >= 40; quality -= 5) {
    const jpeg = await sharp(screenshot).resize(1024).jpeg({ quality, mozjpeg: true }).toBuffer();
    if (jpeg.length < MAX_BYTES) return jpeg;
  }
  throw new Error(`The picture of ${name} is too detailed to fit in ${MAX_BYTES} bytes.`);
}

const executablePath = process.argv[2] ?? (await which("chromium", { nothrow: true })) ?? chromium.executablePath();
const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, deviceScaleFactor: 2, offline: true });
  for (const name of (await readdir(pages)).filter((file) => file.endsWith(".html"))) {
    await page.goto(new URL(name, pages).href);
    const screenshot = await page.screenshot();
    const [error] = await page.pageErrors();
    if (error) throw new Error(`${name} threw: ${error.message}`);
    const jpeg = await compress(screenshot, name);
    await writeFile(new URL(name.replace(/html$/, "jpg"), examples), jpeg);
    console.log(`${name}: ${jpeg.length} bytes`);
  }
} finally {
  await browser.close();
}
