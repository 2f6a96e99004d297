import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { type Shot, takeScreenshot } from "../../browser/capture/screenshot.ts";
import { loadSharp } from "../../browser/capture/sharp.ts";
import { VIEWPORT } from "../../browser/engine/context.ts";
import type { BrowserSession } from "../../browser/session.ts";
import type { Mask } from "../../domain/util/secrets.ts";
import { describeSound, heardSince } from "../steps/sound.ts";

export interface Picture {
  jpeg: Buffer;
  caption: string;
  /** Whether a secret in it is under a grey box. */
  isCovered?: boolean;
}

const MAX_SIDE = 1600;
const MAX_PAGE_HEIGHT = 12_000;
const FRAMES = 6;

export async function shrink(image: Buffer | string, side = MAX_SIDE): Promise<Buffer> {
  const sharp = await loadSharp();
  return sharp(image).resize(side, side, { fit: "inside", withoutEnlargement: true }).jpeg({ quality: 80 }).toBuffer();
}

/** Or a role would report the box as a fault of the app. */
const aboutCovers = (...shots: Shot[]): string =>
  shots.some(({ isCovered }) => isCovered) ? " The harness has put a grey box over each secret." : "";

export async function screenshot(subject: Page | Locator, mask?: Mask): Promise<Picture> {
  const shot = await takeScreenshot(subject, mask);
  const sharp = await loadSharp();
  const { width, height } = await sharp(shot.image).metadata();
  const scale = Math.max(width, height) > MAX_SIDE ? ", scaled down" : "";
  return {
    jpeg: await shrink(shot.image),
    caption: `Screenshot of ${width}x${height} px${scale}.${aboutCovers(shot)}`,
    isCovered: shot.isCovered,
  };
}

/** A long page is cut into columns, which keeps more of it legible than one thin strip would. */
export async function wholePage(page: Page, mask?: Mask): Promise<Picture> {
  const { width } = page.viewportSize() ?? VIEWPORT;
  const { full, ...place } = await page.evaluate(() => ({
    full: document.documentElement.scrollHeight,
    left: scrollX,
    top: scrollY,
  }));
  const scroll = (to: typeof place): Promise<void> =>
    page.evaluate((to) => scrollTo({ ...to, behavior: "instant" }), to);
  // Sticky and fixed parts are drawn where the window is, which would put a header in the middle of the page.
  await scroll({ left: 0, top: 0 });
  const clip = { x: 0, y: 0, width, height: MAX_PAGE_HEIGHT };
  const shot = await takeScreenshot(page, mask, { fullPage: true, clip, timeout: 30_000 }).finally(() => scroll(place));
  const { image } = shot;
  const sharp = await loadSharp();
  const size = await sharp(image).metadata();
  const columns = Math.max(1, Math.round(Math.sqrt(size.height / size.width)));
  const height = Math.ceil(size.height / columns);
  const parts = Array.from({ length: columns }, (_, column) => {
    const top = column * height;
    return sharp(image)
      .extract({ left: 0, top, width: size.width, height: Math.min(height, size.height - top) })
      .toBuffer();
  });
  const caption = `The top ${size.height} of the page's ${full} px${columns > 1 ? `, in ${columns} columns` : ""}.`;
  return {
    jpeg: await shrink(await grid(await Promise.all(parts), columns)),
    caption: caption + aboutCovers(shot),
    isCovered: shot.isCovered,
  };
}

/** Films the screen while some work goes on, and a little longer, and lays out evenly spaced frames. */
export async function film<T>(page: Page, work: () => Promise<T>, mask?: Mask): Promise<[T, Picture | undefined]> {
  const frames: (Shot & { at: number })[] = [];
  const start = Date.now();
  let isWorking = true;
  async function roll(): Promise<void> {
    for (let pause = 80, after = 0; after < FRAMES - 2 || frames.length < FRAMES; after += isWorking ? 0 : 1) {
      frames.push({
        at: Date.now() - start,
        ...(await takeScreenshot(page, mask, { type: "jpeg", caret: "initial" })),
      });
      if (frames.length % 20 === 0) pause *= 2;
      await sleep(isWorking ? pause : 80);
    }
  }
  const shooting = roll().catch(() => {});
  const result = await work().finally(() => (isWorking = false));
  await shooting;
  if (frames.length < FRAMES) return [result, undefined];
  const chosen = Array.from({ length: FRAMES }, (_, n) => Math.round((n * (frames.length - 1)) / (FRAMES - 1))).flatMap(
    (index) => frames[index] ?? [],
  );
  const small = await Promise.all(chosen.map(({ image }) => shrink(image, 640)));
  const caption = `Frames, row by row, at ${chosen.map(({ at }) => at).join(", ")} ms.${aboutCovers(...chosen)}`;
  return [result, { jpeg: await shrink(await grid(small, 3)), caption }];
}

async function grid(images: Buffer[], across: number): Promise<Buffer> {
  if (images.length === 1 && images[0]) return images[0];
  const sharp = await loadSharp();
  return sharp(images, { join: { across, shim: 8, background: "#808080" } })
    .png({ compressionLevel: 1 })
    .toBuffer();
}

/** What was heard since a moment, at most the last ten seconds: time runs right, pitch up. */
export async function spectrogram(session: BrowserSession, since: number): Promise<Picture> {
  await sleep(1000);
  const start = Math.max(since, Date.now() - 10_000);
  const pieces = await heardSince(session, start, true);
  const [width, height] = [Math.ceil((Date.now() - start) / 40), 96];
  const pixels = Buffer.alloc(width * height);
  for (const { at, bands = [] } of pieces) {
    const column = Math.max(1, Math.min(width - 1, Math.floor((at - start) / 40)));
    for (const [band, strength] of bands.entries()) {
      const brightness = Math.max(0, Math.min(255, 255 + 85 * Math.log10(strength)));
      const index = (height - 1 - band) * width + column;
      pixels.fill(Math.max(brightness, pixels[index] ?? 0), index - 1, index + 1);
    }
  }
  for (let index = 0; index < pixels.length; index++) {
    if ((height - 1 - Math.floor(index / width)) % 12 === 0) pixels[index] ||= 40;
  }
  const sharp = await loadSharp();
  const image = sharp(pixels, { raw: { width, height, channels: 1 } }).resize(768, 384, {
    fit: "fill",
    kernel: "nearest",
  });
  const seconds = (width * 0.04).toFixed(1);
  return {
    jpeg: await image.jpeg().toBuffer(),
    caption: `Heard ${describeSound(pieces)}. The picture spans ${seconds} s; its lines are octaves, from 55 Hz at the bottom.`,
  };
}
