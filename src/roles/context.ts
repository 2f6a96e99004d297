import type { AgentContext } from "../agent/assignment.ts";
import type { Copies } from "../app/clean-copies.ts";
import type { AppHost } from "../app/services.ts";
import type { Browser } from "../browser/engine/chromium.ts";
import type { Limit } from "../domain/ports/model-failure.ts";
import type { Tool } from "../domain/ports/tool.ts";
import type { Verdict } from "../domain/qa/verdict.ts";
import type { Spec } from "../domain/spec/spec.ts";
import type { Round } from "../domain/state/ledger.ts";
import { limitReached } from "../domain/state/limits.ts";
import { verdictOfRound } from "../domain/state/status.ts";
import type { GatewayClient } from "../gateway/gateway.ts";
import type { Checkpoints } from "../workspace/checkpoints.ts";
import type { Stack } from "../workspace/stacks.ts";

/** Everything that the roles of one run work with. */
export interface RunContext extends AgentContext {
  workspace: string;
  /** Holds a home folder for each role. */
  homesDir: string;
  /** The Markdown that roles hand each other. None can write it, and only the generator can read all of it. */
  exchangeDir: string;
  /** Scored pages that calibrate whoever judges a design. */
  examplesDir: string;
  /** The skeleton and guide that the app starts from. The planner can change it, where the brief names another. */
  stack(): Stack;
  /** Holds the data of the generator's own running app. */
  liveDir: string;
  checkpoints: Checkpoints;
  copies: Copies;
  /** Where `--review-plan` puts the spec for the user to edit. */
  planFile: string;
  host: AppHost;
  /** The app's way to the model, which says how its latest request went. */
  appClient: GatewayClient;
  /** Throws a `UsageError` if this machine lacks what the stack needs. */
  requireStack(): Promise<void>;
  /** Throws in a mode that tests nothing. */
  browser(): Browser;
}

export function currentRound({ journal }: RunContext): Round {
  const round = journal.history.ledger.rounds.at(-1);
  if (!round) throw new Error("No round is open. A mode calls referee.nextRound first.");
  return round;
}

export function verdictOn({ journal: { history } }: RunContext, round: Round | undefined): Verdict {
  return verdictOfRound(history, round);
}

export function currentSpec({ journal }: RunContext): Spec {
  const { spec } = journal.history.ledger;
  if (!spec) throw new Error("There is no spec. A mode calls planner.plan first.");
  return spec;
}

export function limitFor({ journal, clock }: RunContext, options?: { beforeQa: boolean }): () => Limit | undefined {
  return () => limitReached(journal.history, clock.now(), options?.beforeQa);
}

/** The same tools, with the app's secrets masked in what they say. */
export function withMasking({ journal }: RunContext, tools: Tool[]): Tool[] {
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
export function announce({ journal }: RunContext, text: string): void {
  journal.append({ type: "activity", text });
}
