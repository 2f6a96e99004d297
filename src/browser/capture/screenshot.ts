import type { Frame, Locator, Page, PageScreenshotOptions } from "playwright-core";
import { literal } from "../../domain/util/secret-forms.ts";
import type { Mask } from "../../domain/util/secrets.ts";
import { within } from "../failure.ts";
import { coverInText, type NotedCanvas } from "../injected/secrets.ts";
import { framesOf } from "../settle.ts";

export interface Shot {
  image: Buffer;
  /** Whether the page showed a secret, which the image has under a grey box. */
  isCovered: boolean;
}

const MOST_ATTEMPTS = 3;
const PATIENCE_MS = 5000;

/** Takes every screenshot that is kept or shown, since no mask on text reaches into a picture. */
export async function takeScreenshot(
  subject: Page | Locator,
  mask?: Mask,
  options: PageScreenshotOptions = {},
): Promise<Shot> {
  if (!mask || mask.isEmpty) return { image: await subject.screenshot(options), isCovered: false };
  const page = "page" in subject ? subject.page() : subject;
  const look = (): Promise<Showing[]> => Promise.all(framesOf(page).map((frame) => showing(frame, mask)));
  const allIn = (frames: Showing[]): string[] => frames.flatMap(({ secrets }) => secrets);
  let before = await look();
  for (let attempt = 1; ; attempt++) {
    const boxes = before.flatMap((each) => each.boxes);
    const image = await subject.screenshot({ ...options, mask: boxes, maskColor: "#808080" });
    // A secret may have appeared while the picture was taken.
    const after = await look();
    if (allIn(after).every((secret) => allIn(before).includes(secret))) {
      // Or a check of the page's colours would see the paint.
      if (allIn(after).length > 0) await within(PATIENCE_MS, Promise.allSettled(framesOf(page).map(textOf)));
      return { image, isCovered: boxes.length > 0 };
    }
    if (attempt === MOST_ATTEMPTS) throw new Error("No picture was taken, as the page keeps showing new secrets.");
    before = after;
  }
}

const textOf = (frame: Frame): Promise<string> => frame.evaluate(coverInText, []);

interface Showing {
  secrets: string[];
  boxes: Locator[];
}

/** The page's text comes here to be compared, so that no secret enters a page that does not hold it already. */
async function showing(frame: Frame, mask: Mask): Promise<Showing> {
  const fields = frame.locator("canvas:visible, textarea:visible, select:visible, input:not([type=password]):visible");
  const read = async (): Promise<Showing> => {
    const inText = [...new Set(mask.found(await textOf(frame)))];
    const values = await fields.evaluateAll((all: (HTMLInputElement | HTMLSelectElement | NotedCanvas)[]) =>
      all.map((field) => {
        if ("getContext" in field) return [...(field.__whetstoneTexts ?? [])].join("\n");
        return "options" in field
          ? [...field.options].map(({ label }) => label).join("\n")
          : field.value || field.placeholder;
      }),
    );
    const boxes = values.flatMap((value, index) => (mask.found(value).length > 0 ? fields.nth(index) : []));
    if (inText.length > 0) {
      await frame.evaluate(coverInText, inText);
      const texts = frame.getByText(new RegExp(inText.map(literal).join("|"))).filter({ visible: true });
      if ((await texts.count()) > 0) boxes.push(texts);
    }
    return { secrets: [...inText, ...values.flatMap((value) => mask.found(value))], boxes };
  };
  // A frame that is navigating or hangs cannot be read. What it then shows is found by the look after the picture.
  const seen = await within(
    PATIENCE_MS,
    read().catch(() => undefined),
  );
  return typeof seen === "object" ? seen : { secrets: [], boxes: [] };
}
