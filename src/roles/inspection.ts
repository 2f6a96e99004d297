import { join } from "node:path";
import { z } from "zod";
import { converse } from "../agent/converse.ts";
import { browserTools } from "../browser/tools.ts";
import { limitReached } from "../domain/limits.ts";
import type { Tool } from "../domain/tool.ts";
import { savePicture } from "../journal/pictures.ts";
import type { Bench } from "./bench.ts";
import { bullets } from "./markdown.ts";
import { currentRound, type Workshop } from "./workshop.ts";

export interface Inspection {
  task(): string;
  tools(bench: Bench): Tool[];
  /** What is still to be handed in, a line each. */
  missing(): string[];
}

/** One fresh evaluator conversation on a checkpoint, as a durable step. It can read the code and run nothing. */
export async function inspect(shop: Workshop, key: string, checkpoint: string, inspection: Inspection): Promise<void> {
  await shop.journal.step(key, z.null(), async () => {
    if (inspection.missing().length === 0) return null;
    const { ledger } = shop.journal.history;
    const bench: Bench = { shop, ledger, round: currentRound(shop), checkpoint };
    const code = await shop.copies.codeOf(checkpoint);
    const app = await (await shop.copies.sourceOf(checkpoint)).launch();
    const browser = browserTools({
      browser: shop.browser(),
      app: async () => app,
      setups: () => ledger.setups,
      onPicture(bytes, extension) {
        bench.picture = savePicture(shop.picturesDir, bytes, extension);
      },
    });
    try {
      await converse(shop, {
        role: "evaluator",
        key,
        conversation: key,
        system: shop.say("evaluator"),
        task: inspection.task(),
        sdkTools: ["Read", "Grep", "Glob"],
        tools: [...browser.tools, ...inspection.tools(bench)],
        cwd: code,
        access: { home: join(shop.homesDir, "evaluator"), readable: [code, shop.exchangeDir] },
        limit: () => limitReached(shop.journal.history),
        async reminder() {
          const missing = inspection.missing();
          return missing.length > 0 ? shop.say("reminder", { missing: bullets(missing) }) : undefined;
        },
        handoff: async () => `All that was handed in is kept. Still to do:\n${bullets(inspection.missing())}`,
      });
    } finally {
      await browser.close();
      await app.stop();
    }
    return null;
  });
}
