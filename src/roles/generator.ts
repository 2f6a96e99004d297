import { join } from "node:path";
import { z } from "zod";
import type { Assignment } from "../agent/assignment.ts";
import { converse } from "../agent/converse.ts";
import { dollars } from "../domain/cost.ts";
import type { Generator } from "../domain/crew.ts";
import { roundInWorkspace } from "../domain/ledger.ts";
import { limitReached } from "../domain/limits.ts";
import { Build } from "../domain/rounds.ts";
import type { Spec } from "../domain/spec.ts";
import { GIT_IDENTITY, inOwnGit } from "../workspace/own-git.ts";
import { cacheEnvironment } from "../workspace/services.ts";
import { checkpointWork, generatorTools } from "./generator-tools.ts";
import { handoverMarkdown, paragraphs, reviewMarkdown, section, specMarkdown } from "./markdown.ts";
import { currentRound, verdictOn, type Workshop } from "./workshop.ts";

const CODING_TOOLS = ["Bash", "Read", "Write", "Edit", "Glob", "Grep"];

export function generator(shop: Workshop): Generator {
  const { journal } = shop;
  return {
    build: (key, { spec }) =>
      journal.step(key, Build, async () => {
        if (!currentRound(shop).handover) await buildToSpec(shop, key, spec);
        const { number: round, handover } = currentRound(shop);
        if (handover) shop.publish(`round-${round}/handover.md`, handoverMarkdown(handover));
        const checkpoint = await checkpointWork(shop);
        const build = { checkpoint, startFailure: await shop.copies.whyNoStart(checkpoint) };
        journal.append({ type: "built", round, ...build });
        return build;
      }),

    buildAlone: (key, brief) =>
      journal.step(key, z.object({ worked: z.boolean() }), async () => {
        journal.append({ type: "round-started", round: 1 });
        const hasFiles = async (): Promise<boolean> =>
          (await shop.checkpoints.filesIn(await shop.checkpoints.save())).length > 0;
        await converse(shop, {
          ...(await seat(shop, key)),
          system: shop.say("solo"),
          preset: true,
          task: brief,
          tools: [],
          limit: () => limitReached(journal.history),
          reminder: async () =>
            (await hasFiles()) ? undefined : shop.say("reminder", { missing: "- the app: the folder is still empty" }),
        });
        const checkpoint = await shop.checkpoints.save();
        journal.append({ type: "built", round: 1, checkpoint }, { type: "round-reviewed", round: 1 });
        return { worked: await hasFiles() };
      }),
  };
}

async function buildToSpec(shop: Workshop, key: string, spec: Spec): Promise<void> {
  const { tools, close } = generatorTools(shop);
  try {
    await converse(shop, {
      ...(await seat(shop, key)),
      system: shop.say("generator", {
        workspace: shop.workspace,
        exchange: shop.exchangeDir,
        model: shop.journal.history.settings.model,
      }),
      task: taskFor(shop, spec),
      tools,
      limit: () => limitReached(shop.journal.history, true),
      reminder: async () =>
        currentRound(shop).handover
          ? undefined
          : shop.say("reminder", { missing: "- the finished work, through hand_over" }),
    });
  } finally {
    await close();
  }
}

type Seat = Omit<Assignment, "system" | "task" | "tools" | "limit" | "reminder">;

/** Where and with what the generator works, whatever it is asked to do. */
async function seat(shop: Workshop, key: string): Promise<Seat> {
  const { host, workspace } = shop;
  const home = join(shop.homesDir, "generator");
  const git = (script: string): Promise<string> => inOwnGit(host, workspace, home, script);
  await git("git init -q -b main");
  return {
    role: "generator",
    key,
    conversation: "generator",
    sdkTools: CODING_TOOLS,
    cwd: workspace,
    access: { home, writable: [workspace, host.cache], readable: [shop.exchangeDir] },
    environment: { ...GIT_IDENTITY, ...cacheEnvironment(host.cache) },
    async handoff() {
      const { rounds } = shop.journal.history.ledger;
      return paragraphs(
        section("The last handover", rounds.findLast((round) => round.handover)?.handover?.summary),
        section("Recent commits", await git("git log --oneline -30")),
        section("Not yet committed", await git("git status --short | head -60")),
      );
    },
  };
}

function taskFor(shop: Workshop, spec: Spec): string {
  const { ledger, settings, spend, start } = shop.journal.history;
  const shared = {
    round: String(currentRound(shop).number),
    left: dollars(Math.max(0, settings.budget - spend.usd)),
    specFile: shop.publish("spec.md", specMarkdown(spec)),
  };
  const last = roundInWorkspace(ledger);
  if (!last) return shop.say("generator-build", { ...shared, brief: start.brief, spec: specMarkdown(spec) });
  const review = paragraphs(
    ledger.restored !== undefined && shop.say("generator-restored", { restored: String(last.number) }),
    reviewMarkdown(ledger, last, verdictOn(shop, last), settings.thresholds),
  );
  return shop.say("generator-repair", { ...shared, review });
}
