import { join } from "node:path";
import { z } from "zod";
import { converse } from "../../agent/supervisor.ts";
import { browserTools } from "../../checks/tool/browser-tool.ts";
import { isAction, Steps } from "../../domain/checks/steps.ts";
import type { Tool } from "../../domain/ports/tool.ts";
import { bullets } from "../../domain/views/documents.ts";
import { savePicture } from "../../journal/pictures.ts";
import { currentRound, discreet, limitFor, type Workshop } from "../context.ts";
import type { Bench } from "./tools/context.ts";

export interface Inspection {
  task(): string;
  tools(bench: Bench): Tool[];
  /** What is still to be handed in, a line each. */
  missing(): string[];
  /** The prompt of the role's standing instructions, if not the evaluator's usual one. */
  system?: string;
}

/** One fresh evaluator conversation on a checkpoint, as a durable step. It can read the code and run nothing. */
export async function inspect(shop: Workshop, key: string, checkpoint: string, inspection: Inspection): Promise<void> {
  await shop.journal.step(key, z.null(), async () => {
    const { ledger, sessions } = shop.journal.history;
    // One that was interrupted goes on even with nothing missing, as it may have had findings still to file.
    if (inspection.missing().length === 0 && !sessions.has(key)) return null;
    const bench: Bench = { shop, ledger, round: currentRound(shop), checkpoint, tried: new Set() };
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
        system: shop.say(inspection.system ?? "evaluator"),
        task: inspection.task(),
        // Grep lists files too, and every tool is paid for in every request.
        sdkTools: ["Read", "Grep"],
        tools: discreet(shop, [...browser.tools.map((tool) => noting(tool, bench)), ...inspection.tools(bench)]),
        cwd: code,
        access: { home: join(shop.homesDir, "evaluator"), readable: [code, shop.exchangeDir] },
        limit: limitFor(shop),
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

const BrowserCall = z.object({ steps: Steps.default([]), show: z.string().optional(), fresh: z.boolean().optional() });
const WIDEST_PHONE = 500;

/** Notes what the evaluator has really done in the browser, so that an opinion can be made to wait for it. */
function noting(browser: Tool, { tried }: Bench): Tool {
  let screen = "desktop";
  return {
    ...browser,
    async run(input) {
      const reply = await browser.run(input);
      const { steps, show, fresh } = BrowserCall.parse(input);
      if (fresh) screen = "desktop";
      if (typeof reply !== "string" && reply.isError) return reply;
      for (const step of steps.filter(isAction)) {
        tried.add(step.do);
        if (step.do === "resize") screen = step.width <= WIDEST_PHONE ? "phone" : "desktop";
      }
      if (show?.includes("screenshot")) tried.add(`${screen} screenshot`);
      return reply;
    },
  };
}
