import { z } from "zod";
import type { Assignment } from "../../agent/assignment.ts";
import { cacheEnvironment } from "../../app/services.ts";
import type { Tool } from "../../domain/ports/tool.ts";
import type { Build } from "../../domain/qa/stopping.ts";
import { plainModelName } from "../../domain/settings/model-names.ts";
import { builderName } from "../../domain/spec/task.ts";
import type { EventOf } from "../../domain/state/events.ts";
import { bullets, handoverMarkdown, paragraphs, section } from "../../domain/views/documents.ts";
import { GIT_IDENTITY, inAppGit } from "../../workspace/app-git.ts";
import { markWorkspace } from "../../workspace/ownership.ts";
import { guideTo, laySkeleton } from "../../workspace/stacks.ts";
import { noticeUserChanges, requireDataHidden, whileWriting } from "../../workspace/user-changes.ts";
import { type BuildContext, currentRound, withMasking } from "../context.ts";
import { whyUnfit } from "../gates/gates.ts";
import { needsHourCache } from "./cache.ts";
import { filesText } from "./skeleton.ts";
import { userDataText } from "./tasks.ts";
import { checkpointWork, generatorTools, mayAdd } from "./tools.ts";

const FIRST_COMMIT = "The starting point";

const nameOf = ({ workspace: { builder } }: BuildContext): string => (builder ? builderName(builder) : "generator");
const homeOf = (context: BuildContext): string => context.agents.homeOf(nameOf(context));
const git = (context: BuildContext, script: string): Promise<string> =>
  inAppGit(context.workspace.sandbox, context.workspace.dir, homeOf(context), script);

/** Where things stand in the workspace, from the journal and git, for a generator that starts afresh. */
export async function stateOfWork(context: BuildContext): Promise<string> {
  const last = context.history.ledger.handovers.at(-1);
  return paragraphs(
    section("The last handover", last && paragraphs(last.summary, bullets(last.assumptions))),
    section("Recent commits", await git(context, "git log --oneline -30")),
    section("Not yet committed", await git(context, "git status --short | head -60")),
  );
}

type GeneratorAccess = Pick<Assignment, "role" | "builtInTools" | "cwd" | "access" | "environment" | "handoff">;

/** Where and with what the generator works, whatever it is asked to do. */
export async function generatorAccess(context: BuildContext, canWrite = true): Promise<GeneratorAccess> {
  const { host, dir: workspace } = context.workspace;
  const exchangeDir = context.exchange.dir;
  requireDataHidden(context.workspace);
  await git(context, `[ -e .git ] || { git init -q -b main && git add -A && git commit -qm "${FIRST_COMMIT}"; }`);
  markWorkspace(workspace, context.history.start.id);
  const access = canWrite
    ? { writable: [workspace, host.cache], readable: [exchangeDir] }
    : { readable: [workspace, exchangeDir] };
  return {
    role: "generator",
    builtInTools: ["shell", "read", "write", "edit", "list", "search"],
    cwd: workspace,
    access: { home: homeOf(context), browser: true, ...access },
    environment: { ...GIT_IDENTITY, ...cacheEnvironment(host.cache) },
    handoff: () => stateOfWork(context),
  };
}

/** Returns the checkpoint of the bare skeleton. */
export function laySkeletonOnce(context: BuildContext): Promise<string> {
  return context.journal.step("skeleton", z.string(), async () => {
    await context.workspace.requireStack();
    await whileWriting(context.workspace, () => laySkeleton(context.workspace.stack(), context.workspace.dir));
    return context.workspace.checkpoints.save();
  });
}

/** For a conversation that begins on the bare skeleton. */
async function skeletonText(context: BuildContext, conversation: string): Promise<string> {
  const { sessions, ledger, settings, start } = context.history;
  const { checkpoints, dir } = context.workspace;
  if (start.repository || sessions.has(conversation) || ledger.handovers.length > 0) return "";
  const paths = await checkpoints.filesIn(await laySkeletonOnce(context));
  // A task is said again after each compaction. As many bytes as the limit has tokens fill about a quarter of it.
  const files = filesText(dir, paths, settings.roles.generator?.contextLimit);
  return files && context.say("generator-skeleton", { files });
}

export interface GeneratorTask {
  key: string;
  conversation?: string;
  /** The prompt of its standing instructions. */
  system: string;
  task: string;
  /** The same in every task of a conversation, so that its prompt stays cached. */
  moreTools: Tool[];
  /** What it must hand in besides any handover, a line each. */
  missing?(): string[];
  /** A task that only talks changes no file and ends with no handover. */
  onlyTalks?: boolean;
  /** Why a checkpoint cannot be handed over, besides not starting. */
  objection?(checkpoint: string): Promise<string | undefined>;
}

/** One stretch of the generator's work, with the app and the browser at hand. */
export async function runGenerator(
  context: BuildContext,
  { system, moreTools, missing, onlyTalks, objection, ...work }: GeneratorTask,
): Promise<void> {
  const { ledger, settings } = context.history;
  const { repository } = context.history.start;
  const handover = (): EventOf<"handed-over"> | undefined => ledger.handovers.findLast(({ key }) => key === work.key);
  const owed = (): string[] => [
    ...(missing?.() ?? []),
    ...(onlyTalks || handover() ? [] : ["the finished work, through hand_over"]),
  ];
  const { builder } = context.workspace;
  if (builder) return owed().length > 0 ? converse() : undefined;
  if (owed().length > 0 || (!onlyTalks && ledger.handEdits.length > 0)) {
    await laySkeletonOnce(context);
    await (onlyTalks ? noticeUserChanges(context.workspace).then(converse) : whileWriting(context.workspace, converse));
  }
  const done = handover();
  if (done) context.exchange.publish(`round-${done.round}/handover.md`, handoverMarkdown(done));

  async function converse(): Promise<void> {
    const place = await generatorAccess(context, !onlyTalks);
    const network = await context.workspace.sandbox.openNetwork("agent");
    const { tools, close } = generatorTools(context, network, onlyTalks ? undefined : { key: work.key, objection });
    const conversation = work.conversation ?? nameOf(context);
    const usesAi = ledger.spec?.ai || !settings.parts.planner;
    const values = {
      // With no path in it, the prompt is the same for every builder, and they share its cache.
      workspace: "your working directory",
      exchange: context.exchange.dir,
      model: plainModelName(settings.model),
      stack: guideTo(context.workspace.stack()) || context.say("no-stack"),
      ...(repository ? { "new-app": "", "design-guide": "" } : {}),
      ...(!mayAdd(context) && { "beyond-spec": "" }),
      ...(!usesAi && { "ai-guide": "" }),
    };
    try {
      await context.agents.supervise({
        ...place,
        access: { ...place.access, network },
        ...work,
        task: paragraphs(work.task, await skeletonText(context, conversation), userDataText(context)),
        conversation,
        // A feature's own conversation goes on only if its QA fails.
        hourCache: work.conversation === undefined && needsHourCache(context.history),
        system: context.say(system, values),
        tools: withMasking(context, [...tools, ...moreTools]),
        limit: () => context.agents.limit(settings.parts.evaluator),
        reminder: async () => (owed().length > 0 ? context.say("reminder", { missing: bullets(owed()) }) : undefined),
      });
    } finally {
      await close().finally(() => network.close());
    }
  }
}

/** Makes what the workspace holds the open round's build. */
export async function recordBuild(context: BuildContext): Promise<Build> {
  const checkpoint = await checkpointWork(context);
  const build = { checkpoint, startFailure: await whyUnfit(context, checkpoint) };
  const isUnchanged = context.history.ledger.rounds.some((round) => round.reviewed && round.checkpoint === checkpoint);
  if (isUnchanged) context.journal.append({ type: "doubted", checkpoint });
  context.journal.append({ type: "built", round: currentRound(context).number, ...build });
  return build;
}
