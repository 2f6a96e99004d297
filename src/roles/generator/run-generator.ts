import { join } from "node:path";
import { z } from "zod";
import type { Assignment } from "../../agent/assignment.ts";
import { converse } from "../../agent/supervisor.ts";
import { whyNoStart } from "../../app/clean-copies.ts";
import { cacheEnvironment } from "../../app/services.ts";
import type { Tool } from "../../domain/ports/tool.ts";
import type { Build } from "../../domain/qa/stopping.ts";
import type { EventOf } from "../../domain/state/events.ts";
import { bullets, handoverMarkdown, paragraphs, section } from "../../domain/views/documents.ts";
import { GIT_IDENTITY, inOwnGit } from "../../workspace/app-git.ts";
import { guideTo, laySkeleton } from "../../workspace/stacks.ts";
import { currentRound, discreet, limitFor, type Workshop } from "../context.ts";
import { checkpointWork, generatorTools } from "./tools.ts";

const CODING_TOOLS = ["Bash", "Read", "Write", "Edit", "Glob", "Grep"];

const FIRST_COMMIT = "The starting point";

const homeOf = (shop: Workshop): string => join(shop.homesDir, "generator");
const git = (shop: Workshop, script: string): Promise<string> =>
  inOwnGit(shop.sandbox, shop.workspace, homeOf(shop), script);

/** Where things stand in the workspace, from the journal and git, for a generator that starts afresh. */
export async function stateOfWork(shop: Workshop): Promise<string> {
  const last = shop.journal.history.ledger.handovers.at(-1);
  return paragraphs(
    section("The last handover", last && paragraphs(last.summary, bullets(last.assumptions))),
    section("Recent commits", await git(shop, "git log --oneline -30")),
    section("Not yet committed", await git(shop, "git status --short | head -60")),
  );
}

type Seat = Pick<Assignment, "role" | "sdkTools" | "cwd" | "access" | "environment" | "handoff">;

/** Where and with what the generator works, whatever it is asked to do. */
export async function generatorSeat(shop: Workshop, canWrite = true): Promise<Seat> {
  const { host, workspace, exchangeDir } = shop;
  await git(shop, `[ -e .git ] || { git init -q -b main && git add -A && git commit -qm "${FIRST_COMMIT}"; }`);
  const access = canWrite
    ? { writable: [workspace, host.cache], readable: [exchangeDir] }
    : { readable: [workspace, exchangeDir] };
  return {
    role: "generator",
    sdkTools: CODING_TOOLS,
    cwd: workspace,
    access: { home: homeOf(shop), ...access },
    environment: { ...GIT_IDENTITY, ...cacheEnvironment(host.cache) },
    handoff: () => stateOfWork(shop),
  };
}

/** Returns the checkpoint of the bare skeleton. */
export function laySkeletonOnce(shop: Workshop): Promise<string> {
  return shop.journal.step("skeleton", z.string(), async () => {
    await shop.requireStack();
    await laySkeleton(shop.stack(), shop.workspace);
    return shop.checkpoints.save();
  });
}

export interface Shift {
  key: string;
  conversation?: string;
  /** The prompt of its standing instructions. */
  system: string;
  task: string;
  /** The same in every shift of a conversation, so that its prompt stays cached. */
  moreTools: Tool[];
  /** What it must hand in besides any handover, a line each. */
  missing?(): string[];
  /** A shift that only talks changes no file and ends with no handover. */
  onlyTalks?: boolean;
  /** Why a checkpoint cannot be handed over, besides not starting. */
  objection?(checkpoint: string): Promise<string | undefined>;
}

/** One stretch of the generator's work, with the app and the browser at hand. */
export async function workShift(
  shop: Workshop,
  { system, moreTools, missing, onlyTalks, objection, ...shift }: Shift,
): Promise<void> {
  const { ledger, settings } = shop.journal.history;
  const { repository } = shop.journal.history.start;
  const handover = (): EventOf<"handed-over"> | undefined => ledger.handovers.findLast(({ key }) => key === shift.key);
  const owed = (): string[] => [
    ...(missing?.() ?? []),
    ...(onlyTalks || handover() ? [] : ["the finished work, through hand_over"]),
  ];
  if (owed().length > 0 || (!onlyTalks && ledger.handEdits.length > 0)) {
    await laySkeletonOnce(shop);
    const { tools, close } = generatorTools(shop, onlyTalks ? undefined : { key: shift.key, objection });
    const usesAi = ledger.spec?.ai || !settings.parts.planner;
    const values = {
      workspace: shop.workspace,
      exchange: shop.exchangeDir,
      model: settings.model,
      stack: guideTo(shop.stack()) || shop.say("no-stack"),
      ...(repository ? { "new-app": "", "design-guide": "" } : {}),
      ...(!usesAi && { "ai-guide": "" }),
    };
    try {
      await converse(shop, {
        ...(await generatorSeat(shop, !onlyTalks)),
        ...shift,
        conversation: shift.conversation ?? "generator",
        system: shop.say(system, values),
        tools: discreet(shop, [...tools, ...moreTools]),
        limit: limitFor(shop, { beforeQa: settings.parts.evaluator }),
        reminder: async () => (owed().length > 0 ? shop.say("reminder", { missing: bullets(owed()) }) : undefined),
      });
    } finally {
      await close();
    }
  }
  const done = handover();
  if (done) shop.publish(`round-${done.round}/handover.md`, handoverMarkdown(done));
}

/** Makes what the workspace holds the open round's build. */
export async function recordBuild(shop: Workshop): Promise<Build> {
  const checkpoint = await checkpointWork(shop);
  const build = { checkpoint, startFailure: await whyNoStart(shop.copies, checkpoint) };
  const isUnchanged = shop.journal.history.ledger.rounds.some(
    (round) => round.reviewed && round.checkpoint === checkpoint,
  );
  if (isUnchanged) shop.journal.append({ type: "doubted", checkpoint });
  shop.journal.append({ type: "built", round: currentRound(shop).number, ...build });
  return build;
}
