import pLimit from "p-limit";
import { z } from "zod";
import { whyNoStart } from "../../app/clean-copies.ts";
import type { History } from "../../domain/state/history.ts";
import { AppFailure } from "../../domain/util/errors.ts";
import type { BuildContext } from "../context.ts";
import { dataGate } from "./kept-data.ts";
import { whyNoOwnStart } from "./own-start.ts";

type Gate = (checkpoint: string) => Promise<string | undefined>;

const gates = new WeakMap<History, Gate>();

/** Why a checkpoint is not fit for QA: it does not start there, or for its owner, or on the data that they have. */
export function whyUnfit(context: BuildContext, checkpoint: string): Promise<string | undefined> {
  const { history, testBed } = context;
  // A repository that is only being got to run is held to nothing more.
  if (history.start.repository && !history.ledger.baseline) return whyNoStart(testBed.copies, checkpoint);
  const gate = gates.get(history) ?? gateOf(context);
  gates.set(history, gate);
  return gate(checkpoint);
}

function gateOf(context: BuildContext): Gate {
  const { history, testBed } = context;
  const base = history.start.repository && z.string().parse(history.steps.get("baseline/manifest"));
  const whyDataIsLost = base ? dataGate(context, base) : undefined;
  const fit = new Set<string>();
  const inTurn = pLimit(1);

  return (checkpoint) =>
    inTurn(async () => {
      if (fit.has(checkpoint)) return undefined;
      const failure =
        (await whyNoStart(testBed.copies, checkpoint)) ??
        (await whyNoOwnStart(testBed.copies, checkpoint, base).catch(failureOf)) ??
        (checkpoint === base ? undefined : await whyDataIsLost?.(checkpoint));
      if (!failure) fit.add(checkpoint);
      return failure;
    });
}

function failureOf(error: unknown): string {
  if (error instanceof AppFailure) return error.message;
  throw error;
}
