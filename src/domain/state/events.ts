import { z } from "zod";
import { CheckResult } from "../checks/check.ts";
import { StoredCheck } from "../checks/proof.ts";
import { Step } from "../checks/steps.ts";
import { Critique, Direction } from "../qa/critique.ts";
import { Dispute, Finding, Ruling } from "../qa/finding.ts";
import { Mark } from "../qa/mark.ts";
import { Baseline, DeliveredBranch, Repository, TestRun } from "../qa/repository.ts";
import { Scores } from "../qa/rubric.ts";
import { SweepFinding, SweepMemory } from "../qa/sweep-finding.ts";
import { HOST_SEEKERS } from "../settings/hosts.ts";
import { Usage } from "../settings/prices.ts";
import { Role, Settings } from "../settings/settings.ts";
import { Target } from "../settings/target.ts";
import { Talk } from "../spec/contract.ts";
import { Spec } from "../spec/spec.ts";
import { Stage } from "../spec/stage.ts";
import { Conflict, Task } from "../spec/task.ts";
import { Outcome } from "./outcome.ts";

/** Raise this, and add a migration, when an old journal would no longer parse or would mean something else. */
export const JOURNAL_FORMAT = 1;

const Spender = z.enum([...Role.options, "app"]);
export type Spender = z.infer<typeof Spender>;

const text = z.string();
const round = z.int();
const checkpoint = z.string();
/** The key of the step whose work an event is. The harness's own work and the app's requests have none. */
const step = z.string().optional();

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), at: z.number(), ...shape });

/** What happened to the run itself. */
const runEvents = [
  event("run-started", {
    format: z.int(),
    id: text,
    brief: text,
    dir: text,
    cwd: text,
    settings: Settings,
    /** Names the script, where the model is a scripted one. */
    demo: text.optional(),
    /** Set where the run tests someone's app and builds none. `brief` then holds the criteria. */
    target: Target.optional(),
    repository: Repository.optional(),
    /** Its passes wait for the sweep's errors and for doubts. A run that began without this keeps its verdicts. */
    tiesLooseEnds: z.boolean().optional(),
    /** It goes on past its first pass. A run that began without this ends there. */
    improvesAfterPass: z.boolean().optional(),
  }),
  event("run-resumed", {}),
  event("settings-changed", { settings: Settings }),
  event("rounds-granted", {}),
  event("deadline-set", { until: z.number().optional() }),
  /** What the user must know about the app's settings. It comes before any spend, at the start and on each resume. */
  event("warned", { text }),
  event("noted", { id: text, text }),
  event("marked", { mark: Mark }),
  /** `subject` is what `subjectOf` gives for the mark. */
  event("unmarked", { subject: text }),
  event("fell-back", { role: Role, from: text, to: text, reason: text }),
  event("handoff-written", { conversation: text, role: Role, by: z.enum(["agent", "harness"]), markdown: text }),
  event("host-refused", { host: text, by: z.enum(HOST_SEEKERS) }),
  event("branched", DeliveredBranch.shape),
  event("delivered", { command: text }),
  /** By the user, in a pause. Only the files that carry no hash of their own are listed. */
  event("delivered-files-edited", { files: z.array(z.object({ path: text, isDeleted: z.boolean() })) }),
  /** The latest delivery would have changed or deleted these, had the user not made them theirs. */
  event("left-outdated", { files: z.array(text) }),
  /** What the workspace held when the harness let go of it. */
  event("left", { checkpoint }),
  /** Between these two the run itself changes the workspace. `time` is the machine's own, as a file's times are. */
  event("writing-started", {}),
  event("writing-stopped", { checkpoint, time: z.number() }),
  /** All of the user's data in the workspace. `bytes` spells the name so that masking a setting cannot change it. */
  event("user-data-found", { paths: z.array(z.object({ name: text, bytes: z.array(z.int()) })) }),
  /** Recorded before a restore touches the workspace. With `builder`, it is that builder's work, which could not be merged. */
  event("set-aside", { checkpoint, files: z.array(text), builder: z.int().optional() }),
  event("work-shared", { tasks: z.array(Task) }),
  event("task-taken", { key: text, builder: z.int(), task: Task }),
  /** Recorded before a builder's copy is made to hold `checkpoint`: its own work, merged with `base`. */
  event("copy-updated", { key: text, builder: z.int(), base: checkpoint, checkpoint, conflicts: z.array(Conflict) }),
  /** Recorded before a builder's `work` takes the workspace from one checkpoint to another. `finished` are criteria. */
  event("merged", {
    key: text,
    builder: z.int(),
    title: text,
    work: checkpoint,
    from: checkpoint,
    to: checkpoint,
    finished: z.array(text),
  }),
  event("run-ended", { outcome: Outcome, reason: text }),
  /** `root` is the mode's own step that this one is part of, or else its own key. */
  event("step-started", { key: text, root: text.optional() }),
  event("step-finished", { key: text, result: z.unknown().optional() }),
  event("conversation-started", { name: text, role: Role, session: text, step }),
  event("activity", { role: Role.optional(), text, step }),
  event("waiting", { until: z.number(), reason: text, step }),
  event("spent", { role: Spender, model: text, usage: Usage, usd: z.number(), estimated: z.boolean(), step }),
] as const;

/** What the roles handed over and what the harness saw: all that a verdict rests on. */
const ledgerEvents = [
  /** `extras` is how many criteria the generator or an extension added with it. */
  event("spec-written", { spec: Spec, notesApplied: z.int().optional(), extras: z.int().optional() }),
  event("inherited", { spec: Spec }),
  event("baseline-taken", { baseline: Baseline }),
  event("tested", { checkpoint, run: TestRun }),
  event("stages-planned", { stages: z.array(Stage) }),
  event("talked", { stage: text, talk: Talk }),
  event("direction-chosen", { round, direction: Direction }),
  event("critiqued", { critique: Critique }),
  event("compared", { first: round, second: round, winner: round, reason: text }),
  event("edited-by-hand", { files: z.array(text), checkpoint: checkpoint.optional() }),
  event("round-started", { round, stage: Stage.optional() }),
  event("handed-over", { key: text, round, summary: text, assumptions: z.array(text), disputes: z.array(Dispute) }),
  event("built", { round, checkpoint, startFailure: text.optional() }),
  /** The generator handed over unchanged code, so what failed on it is tried again. */
  event("doubted", { checkpoint }),
  event("start-failed", { round, log: text }),
  event("round-reviewed", { round }),
  /** This round passed, and the run ends on it unless a later one does too. */
  event("accepted", { round }),
  event("improvement-started", { round, aim: z.enum(["extension", "known-issues"]) }),
  event("restored", { round, replaced: checkpoint, untilResumed: z.boolean().optional() }),
  event("setup-saved", { name: text, steps: z.array(Step), amendment: text.optional() }),
  event("check-saved", { round, stored: StoredCheck, amendment: text.optional() }),
  event("check-replayed", { checkpoint, check: text, result: CheckResult }),
  event("finding-filed", { finding: Finding }),
  event("finding-revisited", { round, checkpoint, finding: text, fixed: z.boolean(), evidence: text }),
  event("ruled", { round, ruling: Ruling }),
  event("judged", { checkpoint, criterion: text, passed: z.boolean(), reason: text, picture: text }),
  event("declined", { checkpoint, criterion: text, reason: text }),
  /** `missed` is what the evaluator, as a demanding user, most wished that the product could do. */
  event("scored", { checkpoint, scores: Scores, summary: text, picture: text, missed: z.array(text).optional() }),
  event("swept", {
    checkpoint,
    findings: z.array(SweepFinding),
    leftAlone: z.array(text).optional(),
    memory: SweepMemory.optional(),
  }),
  /** An error of the sweep is confirmed as a finding, or else dismissed for a reason. */
  event("error-decided", {
    round,
    ...SweepFinding.pick({ kind: true, target: true }).shape,
    finding: text.optional(),
    reason: text.optional(),
  }),
  /** The criteria are the owner's, and whoever first tests one says how it can be proved. */
  event("marks-put-off", {}),
  /** These were shown, beside their criteria, to an evaluator who did not write them. */
  event("checks-read", { checks: z.array(text) }),
  /** `checks` are those that the criterion had then, and `doubts` the keys of what stood against them. */
  event("proof-reviewed", {
    round,
    criterion: text,
    isWhole: z.boolean(),
    reason: text,
    checks: z.array(text),
    doubts: z.array(text),
  }),
  event("waived", { criterion: text, reason: text }),
  event("unwaived", { criterion: text }),
] as const;

export const Event = z.discriminatedUnion("type", [...runEvents, ...ledgerEvents]);
export type Event = z.infer<typeof Event>;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

type WithoutTime<Each> = Each extends unknown ? Omit<Each, "at"> : never;
/** An event before the journal has stamped it. */
export type NewEvent = WithoutTime<Event>;
