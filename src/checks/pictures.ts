import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { takeScreenshot } from "../browser/capture/screenshot.ts";
import { keepGlimpses, pictureOfGone } from "../browser/notices.ts";
import type { BrowserSession } from "../browser/session.ts";
import type { CheckResult } from "../domain/checks/check.ts";
import type { Problem } from "./explain.ts";

type Moment = "before" | "after";

/** The pictures of one replay. With no folder, none is taken. */
export function picturesOf(session: BrowserSession, folder: string | undefined) {
  const shots: Partial<Record<Moment, Buffer | undefined>> = {};
  if (folder) keepGlimpses(session);

  async function take(moment: Moment): Promise<void> {
    const page = folder ? session.current : undefined;
    const shot = page && takeScreenshot(page, session.mask, { type: "jpeg", quality: 70, caret: "initial" });
    shots[moment] = (await shot?.catch(() => undefined))?.image;
  }

  /** A failure's picture takes the place of the one after the proof. */
  async function save(problem: Problem | undefined): Promise<Pick<CheckResult, "pictures">> {
    if (!folder) return {};
    if (problem?.cause !== "app" && (problem || !shots.after)) {
      shots.after = problem && (await pictureOfGone(session));
      if (!shots.after) await take("after");
    }
    if (!shots.before && !shots.after) return {};
    await mkdir(folder, { recursive: true });
    const id = randomUUID();
    const pictures: Record<string, string> = {};
    for (const [moment, bytes] of Object.entries(shots)) {
      if (!bytes) continue;
      pictures[moment] = `${id}-${moment}.jpg`;
      await writeFile(join(folder, pictures[moment]), bytes);
    }
    return { pictures };
  }

  return { take, save };
}
