import { createHash } from "node:crypto";
import { oneLine } from "../../domain/util/text.ts";
import type { AgentEvent } from "../backend.ts";

const REPEATS_BEFORE_NUDGE = 5;
const MOST_NUDGES = 3;
const CALLS_REMEMBERED = 200;
/** Times, durations, process ids and hashes differ between two runs that failed alike. Small counts are kept. */
const NOISE = /\d+([.:_]\d+)+|\d+ ?m?s\b|\b(?=[a-f]*\d)[\da-f]{7,}\b|\bpid:? ?\d+/gi;

export interface RepeatedFailure {
  call: string;
  /** Nudges have not got the role out of it. */
  isHopeless: boolean;
}

const digest = (text: string): string => createHash("sha1").update(text).digest("base64");

/** Notices a call that fails the same way again and again while nothing new succeeds. */
export class RepetitionWatch {
  readonly #underWay = new Map<string, string>();
  readonly #succeeded = new Set<string>();
  readonly #failures = new Map<string, number>();
  readonly #nudges = new Map<string, number>();
  #repeated?: { call: string; failure: string };

  get isRepeating(): boolean {
    return this.#repeated !== undefined;
  }

  heard(event: AgentEvent): void {
    if (event.type === "call") this.#underWay.set(event.id, event.signature);
    if (event.type !== "result") return;
    const call = this.#underWay.get(event.id) ?? "";
    this.#underWay.delete(event.id);
    if (event.isError) this.#failed(call, event.text);
    else this.#worked(digest(call));
  }

  /** Returns the failure that the role keeps repeating, and counts one nudge against it. */
  take(): RepeatedFailure | undefined {
    if (!this.#repeated) return undefined;
    const { call, failure } = this.#repeated;
    const nudges = this.#nudges.get(failure) ?? 0;
    this.#nudges.set(failure, nudges + 1);
    this.#failures.clear();
    this.#repeated = undefined;
    return { call: oneLine(call, 200), isHopeless: nudges >= MOST_NUDGES };
  }

  #failed(call: string, output: string): void {
    const failure = digest(call + output.replace(NOISE, ""));
    const count = (this.#failures.get(failure) ?? 0) + 1;
    this.#failures.set(failure, count);
    if (count >= REPEATS_BEFORE_NUDGE) this.#repeated ??= { call, failure };
  }

  #worked(call: string): void {
    if (this.#succeeded.has(call)) return;
    if (this.#succeeded.size >= CALLS_REMEMBERED) this.#succeeded.clear();
    this.#succeeded.add(call);
    this.#failures.clear();
  }
}
