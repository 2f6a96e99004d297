import { extname } from "node:path";
import { StepFailure } from "../../browser/failure.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { awaitTarget } from "../../browser/targets/locate.ts";
import type { Action } from "../../domain/checks/steps.ts";
import { messageOf } from "../../domain/util/errors.ts";
import { downloaded } from "./downloads.ts";
import { clickOn } from "./pointer.ts";

type Upload = Extract<Action, { do: "upload" }>;

export async function upload(session: BrowserSession, step: Upload): Promise<void> {
  const saved = step.download === undefined ? undefined : await downloaded(session, step.download);
  // With no type given, Playwright takes it from the name.
  const file = {
    name: step.name ?? saved?.name ?? "",
    mimeType: "",
    buffer: saved?.buffer ?? (await contentsOf(step)),
  };
  const element = await awaitTarget(session, step.target, { orHidden: true });
  const takesFiles = await element.evaluate((node) =>
    (node.closest("label")?.control ?? node).matches('input[type="file"]'),
  );
  if (takesFiles) return element.setInputFiles(file);
  const inner = element.locator('input[type="file"]');
  if ((await inner.count()) === 1) return inner.setInputFiles(file);
  const opening = element
    .page()
    .waitForEvent("filechooser")
    .catch(() => undefined);
  const frame = await (await element.elementHandle())?.ownerFrame();
  const offer = (isOffered: boolean) => frame?.evaluate((is) => window.__whetstone?.pickers.offer(is), isOffered);
  await offer(true);
  await clickOn(element);
  const chooser = await opening;
  await offer(false);
  if (!chooser) throw new StepFailure("expectation", `A click on ${step.target} opened no file chooser.`);
  await chooser.setFiles(file);
}

async function contentsOf({ name = "", text, base64, picture, hz }: Upload): Promise<Buffer> {
  if (base64 !== undefined) return Buffer.from(base64, "base64");
  if (hz !== undefined) return toneFile(hz);
  if (picture === undefined) return Buffer.from(text ?? "");
  const { default: sharp } = await import("sharp");
  const { color: background, width = 64, height = 64 } = picture;
  const format = (["jpeg", "webp", "gif"] as const).find(
    (kind) => `.${kind}` === extname(name).toLowerCase().replace("jpg", "jpeg"),
  );
  try {
    return await sharp({ create: { width, height, channels: 4, background } })
      .toFormat(format ?? "png")
      .toBuffer();
  } catch (error) {
    throw new StepFailure("check", `The picture cannot be made: ${messageOf(error)}`);
  }
}

/** Two seconds of a sine at half scale, as a 16-bit mono WAV file. */
export function toneFile(hz: number): Buffer {
  const rate = 44_100;
  const samples = Int16Array.from(
    { length: rate * 2 },
    (_, index) => 16_384 * Math.sin((2 * Math.PI * hz * index) / rate),
  );
  const header = Buffer.from("RIFF....WAVEfmt ....................data....", "latin1");
  header.writeUInt32LE(36 + samples.byteLength, 4);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(1, 20); // PCM
  header.writeUInt16LE(1, 22); // channels
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * 2, 28);
  header.writeUInt16LE(2, 32);
  header.writeUInt16LE(16, 34);
  header.writeUInt32LE(samples.byteLength, 40);
  return Buffer.concat([header, Buffer.from(samples.buffer)]);
}
