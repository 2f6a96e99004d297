import type { Locator, Page, PageScreenshotOptions } from "playwright-core";
import type { Mask } from "../../domain/util/secrets.ts";
import { framesOf } from "../settle.ts";

export interface Shot {
  image: Buffer;
  /** Whether the page showed a secret, which the image has under a grey box. */
  isCovered: boolean;
}

/** Takes every screenshot that is kept or shown, since no mask on text reaches into a picture. */
export async function takeScreenshot(
  subject: Page | Locator,
  mask?: Mask,
  options: PageScreenshotOptions = {},
): Promise<Shot> {
  const secrets = mask?.pattern;
  const covered = secrets ? await showing("page" in subject ? subject.page() : subject, secrets) : [];
  const image = await subject.screenshot({ ...options, mask: covered, maskColor: "#808080" });
  return { image, isCovered: covered.length > 0 };
}

async function showing(page: Page, secrets: RegExp): Promise<Locator[]> {
  const inFrames = framesOf(page).map(async (frame) => {
    const texts = frame.getByText(secrets).filter({ visible: true });
    const fields = frame.locator("textarea:visible, input:not([type=password]):visible");
    try {
      // The values come here to be compared, so that the secrets never enter a page's own scripts.
      const values = await fields.evaluateAll((all: HTMLInputElement[]) =>
        all.map(({ value, placeholder }) => value || placeholder),
      );
      const filled = values.flatMap((value, index) => (secrets.test(value) ? fields.nth(index) : []));
      return (await texts.count()) > 0 ? [texts, ...filled] : filled;
    } catch {
      // The frame is navigating, so what it will show is not known yet.
      return [texts, fields];
    }
  });
  return (await Promise.all(inFrames)).flat();
}
