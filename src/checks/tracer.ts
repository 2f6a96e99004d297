import { clip, StepFailure } from "../browser/failure.ts";
import { comesToRest } from "../browser/patience.ts";
import { type ActionGroup, joined } from "../domain/checks/action-groups.ts";
import type { Effects, Experiment } from "../domain/checks/effects.ts";
import { isAction, isAside, type Step } from "../domain/checks/steps.ts";
import { readOnlyNotice } from "../domain/settings/target.ts";
import type { Visit } from "./attempt.ts";
import { mayWrite } from "./effects/calls.ts";
import { faultsIn, isExpected, standingFaults } from "./effects/faults.ts";
import { awaitLateEffects } from "./effects/late-effects.ts";
import { effectsRecorder, type Observed } from "./effects/recorder.ts";
import type { Call } from "./effects/traffic.ts";
import type { Problem } from "./explain.ts";
import { isAnyFalse } from "./perform.ts";
import { methodOf } from "./steps/api-and-sql.ts";

/** One proving action, or several that are the proof together. Its number is that of the last. */
export interface TracedProof {
  lead: ActionGroup[];
  last: ActionGroup;
  /** Nothing was under way that could have made its expectations true, so a control could only fail. */
  wasStill: boolean;
  /** From the end of its last action until its expectations held. */
  waitedMs: number;
  effects?: Effects;
}

/** What the experiments need to know of a replay that passed. */
export interface Trace {
  proofs: TracedProof[];
  calls: Call[];
  /** How long each action took, by its number. */
  durations: Map<number, number>;
  /** The values of `${unique}` and of each capture before the restart. */
  values: Map<string, string>;
  /** The first restart after a proof, and the address that it loaded again. */
  restart?: { number: number; url: string | undefined } | undefined;
  /** Nothing is marked, and a later action could be the proof instead. */
  hasOtherCandidates: boolean;
}

/** Follows one replay, and records each proof from just before its first action until the action after it. */
export class Tracer {
  unexpectedFault: { step: number; message: string } | undefined;
  readonly #visit: Visit;
  readonly #steps: readonly Step[];
  readonly #needsStillness: boolean;
  readonly #recorder: ReturnType<typeof effectsRecorder> | undefined;
  readonly #trace: Omit<Trace, "hasOtherCandidates">;
  #standing: Set<string> | undefined;
  #open:
    | { proof: TracedProof; writesBefore: number; describe?: ((observed: Observed) => Promise<Effects>) | undefined }
    | undefined;
  #downloads = new Set<string>();

  constructor(
    visit: Visit,
    steps: readonly Step[],
    { recordsEffects, experiments }: { recordsEffects: boolean | undefined; experiments: readonly Experiment[] },
  ) {
    const { session, traffic } = visit;
    this.#visit = visit;
    this.#steps = steps;
    this.#needsStillness = experiments.includes("control");
    this.#recorder = recordsEffects || experiments.includes("dropped-write") ? effectsRecorder(session) : undefined;
    this.#trace = { proofs: [], calls: traffic.calls, durations: new Map(), values: new Map() };
  }

  get isRecording(): boolean {
    return this.#open !== undefined;
  }

  trace(): Omit<Trace, "hasOtherCandidates"> {
    if (!this.#trace.restart) this.#keepValues();
    return this.#trace;
  }

  async begin(lead: ActionGroup[], last: ActionGroup): Promise<void> {
    const { session, traffic } = this.#visit;
    const describe = await this.#recorder?.();
    const proof = { lead, last, wasStill: this.#needsStillness && (await this.#isStill(lead, last)), waitedMs: 0 };
    this.#standing ??= standingFaults(traffic);
    this.#trace.proofs.push(proof);
    this.#open = { proof, describe, writesBefore: session.pageLog.blockedWrites.length };
    this.#downloads = new Set();
    traffic.proof = last.number;
  }

  /** Says that fewer of the actions so far are part of the proof. */
  narrow(lead: ActionGroup[]): void {
    const proof = this.#open?.proof;
    // The actions that fall away may have set something going.
    if (proof && lead.length < proof.lead.length) Object.assign(proof, { lead, wasStill: false });
  }

  async onGroup(group: ActionGroup): Promise<void> {
    const { session } = this.#visit;
    if (this.#open && group.number > this.#open.proof.last.number) {
      await awaitLateEffects(session, group);
      await this.#end();
    }
    if (group.action?.do === "restart" && this.#trace.proofs.length > 0 && !this.#trace.restart) {
      this.#trace.restart = { number: group.number, url: session.current?.url() };
      this.#keepValues();
    }
  }

  onStep(step: Step, number: number): void {
    const { session, traffic } = this.#visit;
    if (this.#open) for (const file of session.pageLog.downloads) this.#downloads.add(file.suggestedFilename());
    if (!isAction(step) || isAside(step)) return;
    if (step.do !== "goto") this.#standing ??= standingFaults(traffic);
    this.#trace.durations.set(number, session.action.endedAt - session.action.beganAt);
    if (step.do === "api" && session.answer) {
      const call = traffic.add(methodOf(step), session.urlOf(step.path).href, JSON.stringify(step.json));
      Object.assign(call, { status: session.answer.status, answer: Buffer.from(session.answer.body), isOfCheck: true });
    }
  }

  /** To be asked as each group passes. Throws where the page showed a change that it was not allowed to make. */
  endsProof({ number }: ActionGroup): boolean {
    const { session } = this.#visit;
    if (this.#open?.proof.last.number !== number) return false;
    const write = session.pageLog.blockedSince(this.#open.writesBefore);
    if (write) throw new StepFailure("blocked", readOnlyNotice(write));
    this.#open.proof.waitedMs = Date.now() - session.action.endedAt;
    return true;
  }

  async finish(problem: Problem | undefined): Promise<void> {
    if (!this.#open || problem?.cause === "app") return;
    if (!problem) await awaitLateEffects(this.#visit.session, undefined);
    await this.#end();
  }

  async #end(): Promise<void> {
    const { session, traffic } = this.#visit;
    if (!this.#open) return;
    const { proof, describe } = this.#open;
    const { number: step, expectations } = proof.last;
    this.#open = undefined;
    traffic.proof = undefined;

    const calls = traffic.calls.filter((call) => call.proof === step);
    const faults = faultsIn(traffic, step).filter(({ text }) => !this.#standing?.has(text));
    const expectsStatus = expectations.some((each) => each.expect === "status");
    const fault = faults.find((each) => !isExpected(each, this.#steps) && !(each.call?.isOfCheck && expectsStatus));
    if (fault) {
      const message =
        `The expectations held, but during the action under test: ${clip(session.mask?.text(fault.text) ?? fault.text, 300)}. ` +
        'If the check means that to happen, add {"expect":"no-errors","not":true} after the action.';
      this.unexpectedFault ??= { step, message };
    }
    if (!describe) return;
    await traffic.answersRead();
    const errors = [...new Set(faults.map(({ text }) => text))];
    proof.effects = await describe({ step, calls, errors, downloads: [...this.#downloads] });
  }

  async #isStill(lead: ActionGroup[], last: ActionGroup): Promise<boolean> {
    const { session, traffic } = this.#visit;
    const readsServer = last.expectations.some(({ expect }) => expect === "sql" || expect === "mail");
    // A job on the server, which an earlier step began, shows in no page.
    if (readsServer && traffic.calls.some(mayWrite)) return false;
    const pauses = joined(lead, last).steps.map((step) => ("ms" in step ? (step.ms ?? 0) : 0));
    const until = Date.now() + 2 * session.patienceMs + pauses.reduce((sum, ms) => sum + ms, 0);
    // A timer may have run out since the expectations were last read.
    return (await comesToRest(session, until)) && isAnyFalse(session, joined(lead, last));
  }

  #keepValues(): void {
    const captured = this.#steps.flatMap((step) => (isAction(step) && step.do === "capture" ? step.as : []));
    for (const name of ["unique", ...captured]) {
      const value = this.#visit.session.values.fill(`\${${name}}`);
      if (value !== `\${${name}}`) this.#trace.values.set(name, value);
    }
  }
}
