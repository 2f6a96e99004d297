// What each role is given. A role that only talks cannot reach the app, and one that tests it cannot reach the workspace.
import type { AgentContext, Assignment } from "../agent/assignment.ts";
import type { Conclusion } from "../agent/supervisor.ts";
import type { Copies } from "../app/clean-copies.ts";
import type { AppHost } from "../app/services.ts";
import type { Browser } from "../browser/engine/chromium.ts";
import type { Limit } from "../domain/ports/model-failure.ts";
import type { Tool } from "../domain/ports/tool.ts";
import type { Verdict } from "../domain/qa/verdict.ts";
import { isUrl } from "../domain/settings/target.ts";
import { heldToItsWords } from "../domain/spec/promises.ts";
import { criteriaOf, type Spec } from "../domain/spec/spec.ts";
import type { NewEvent } from "../domain/state/events.ts";
import type { History } from "../domain/state/history.ts";
import type { Round } from "../domain/state/ledger.ts";
import { verdictOfRound } from "../domain/state/status.ts";
import type { GatewayClient } from "../gateway/gateway.ts";
import type { Journal } from "../journal/journal.ts";
import type { Stack } from "../workspace/stacks.ts";
import type { SharedWorkspace } from "../workspace/user-changes.ts";
import type { Exchange } from "./exchange.ts";

/** Runs conversations. The gateway, the sandbox and the transcripts lie behind it. */
export interface Agents {
  supervise(work: Assignment): Promise<Conclusion>;
  /** The home folder with this name. */
  homeOf(conversation: string): string;
  /** Why no more may be spent. With `beforeQa`, enough is held back to test the work. */
  limit(beforeQa?: boolean): Limit | undefined;
}

export interface RoleContext {
  history: History;
  journal: Pick<Journal, "append" | "step" | "mask">;
  agents: Agents;
  exchange: Exchange;
  say: AgentContext["say"];
}

/** What it takes to test a checkpoint. */
export interface TestBed {
  copies: Copies;
  /** Throws in a mode that tests nothing. */
  browser(): Browser;
  /** The files that differ between two checkpoints. */
  changes(from: string, to: string): Promise<string[]>;
  /** The app's way to the model, which tells of the faults that its requests meet. */
  appClient: GatewayClient;
  picturesDir: string;
  /** Scored pages that calibrate whoever judges a design. */
  examplesDir: string;
  signal: AbortSignal;
}

export interface QaContext extends RoleContext {
  testBed: TestBed;
}

/** Where one generator works. */
export interface Workspace extends SharedWorkspace {
  /** Set where it is a builder's own copy, which the user never touches and QA never sees. */
  builder?: number;
  host: AppHost;
  /** Holds the data of the generator's own running app. */
  liveDir: string;
  /** The skeleton and guide that the app starts from. The planner can change it, where the brief names another. */
  stack(): Stack;
  /** Throws a `UsageError` if this machine lacks what the stack needs. */
  requireStack(): Promise<void>;
}

export interface BuildContext extends QaContext {
  workspace: Workspace;
}

export function currentRound({ history }: RoleContext): Round {
  const round = history.ledger.rounds.at(-1);
  if (!round) throw new Error("No round is open. A mode calls referee.nextRound first.");
  return round;
}

export function verdictOn({ history }: RoleContext, round: Round | undefined): Verdict {
  return verdictOfRound(history, round);
}

export function currentSpec({ history }: RoleContext): Spec {
  const { spec } = history.ledger;
  if (!spec) throw new Error("There is no spec. A mode calls planner.plan first.");
  return spec;
}

export function recordSpec(context: RoleContext, draft: Spec, notesApplied?: number): Spec {
  const spec = heldSpec(context, draft);
  context.journal.append({ type: "spec-written", spec, notesApplied });
  return spec;
}

/** The event for a spec that has grown, to be recorded together with its cause. */
export function specGrown(context: RoleContext, draft: Spec): NewEvent {
  const extras = criteriaOf(draft).length - criteriaOf(currentSpec(context)).length;
  return { type: "spec-written", spec: heldSpec(context, draft), extras };
}

/** Every criterion is recorded this way, so that no marking gets round its words. */
function heldSpec({ history }: RoleContext, draft: Spec): Spec {
  const { start, settings, ledger } = history;
  return heldToItsWords(draft, {
    canRestart: !(start.target && isUrl(start.target)),
    isGiven: start.target !== undefined,
    isStatic: !start.target && (draft.stack ?? ledger.inherited?.stack ?? settings.stack) === "static",
    previous: ledger.spec,
  });
}

/** The same tools, with the app's secrets masked in what they say. */
export function withMasking({ journal }: RoleContext, tools: Tool[]): Tool[] {
  return tools.map((tool) => ({
    ...tool,
    async run(input) {
      const reply = await tool.run(input).catch((error: unknown) => {
        if (error instanceof Error) error.message = journal.mask.text(error.message);
        throw error;
      });
      return typeof reply === "string" ? journal.mask.text(reply) : { ...reply, text: journal.mask.text(reply.text) };
    },
  }));
}

/** Tells whoever is watching what the harness itself is doing. */
export function announce({ journal }: RoleContext, text: string): void {
  journal.append({ type: "activity", text });
}
