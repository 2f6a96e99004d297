import type { Role } from "../settings/settings.ts";
import { builderName, builderOfStep } from "../spec/task.ts";
import type { Event } from "../state/events.ts";
import type { History } from "../state/history.ts";

export type Lane = Role | "builder" | "harness" | "waiting";

/** Times here are a run's active time, so a night's pause takes no room. */
export interface Span {
  lane: Lane;
  /** Tells apart those of one lane who work at once, from 1. A builder has its own number. */
  row: number;
  fromMs: number;
  toMs: number;
  /** The role's conversation, or why the run waited. */
  subject?: string;
}

export interface Timeline {
  spans: Span[];
  /** The total in dollars after each reply. */
  spend: { atMs: number; usd: number }[];
  rounds: { atMs: number; round: number }[];
  resumes: number[];
}

/** A step in which a role is at work. */
interface Worker extends Pick<Span, "lane" | "row" | "subject"> {
  waitEndsMs: number;
}

export interface TimelineFold extends Timeline {
  /** By step. Version 0.1 named none, and had one at a time. */
  workers: Map<string, Worker>;
  /** The conversation of each step, and the latest of each role. */
  conversations: Map<string, string>;
  /** The latest span of each row of each lane. */
  latest: Map<string, Span>;
  waitReason?: string;
  countedMs: number;
}

export function beginTimeline(): TimelineFold {
  const empty = { spans: [], spend: [], rounds: [], resumes: [] };
  return { ...empty, workers: new Map(), conversations: new Map(), latest: new Map(), countedMs: 0 };
}

/** `history` already holds the event. */
export function applyToTimeline(timeline: TimelineFold, event: Event, { activeMs, spend }: History): void {
  const { workers, conversations } = timeline;
  // A reply is recorded when it ends, so the time before it was its role's.
  if (event.type === "spent" && event.role !== "app") putToWork(timeline, event.role, event.step);
  extendTo(timeline, activeMs);

  switch (event.type) {
    case "conversation-started":
      if (!builderOfStep(event.step)) conversations.set(event.role, event.name);
      if (event.step) conversations.set(`step ${event.step}`, event.name);
      putToWork(timeline, event.role, event.step);
      break;
    case "activity":
      if (event.role) putToWork(timeline, event.role, event.step);
      // Where several are at work, nothing says which of them the harness is serving.
      else if (workers.size === 1 && [...workers.values()][0]?.lane !== "builder") workers.clear();
      break;
    case "step-started":
      // A step that goes on to steps of its own has ended its conversation.
      for (const step of workers.keys()) if (event.key.startsWith(`${step}/`)) workers.delete(step);
      break;
    case "step-finished":
      for (const step of workers.keys()) if (!step || `${step}/`.startsWith(`${event.key}/`)) workers.delete(step);
      break;
    case "waiting": {
      const step = event.step ?? "";
      const worker = workers.get(step) ?? { lane: "harness", row: 1 };
      workers.set(step, { ...worker, waitEndsMs: activeMs + event.until - event.at });
      timeline.waitReason = event.reason;
      break;
    }
    case "run-resumed":
      timeline.resumes.push(activeMs);
      workers.clear();
      break;
    case "round-started":
      timeline.rounds.push({ atMs: activeMs, round: event.round });
      break;
    case "spent":
      timeline.spend.push({ atMs: activeMs, usd: spend.usd });
      break;
  }
}

function putToWork({ workers, conversations }: TimelineFold, role: Role, step = ""): void {
  const waitEndsMs = workers.get(step)?.waitEndsMs ?? 0;
  const builder = builderOfStep(step);
  if (builder)
    return void workers.set(step, { lane: "builder", row: builder, subject: builderName(builder), waitEndsMs });
  const taken = [...workers].flatMap(([key, { lane, row }]) => (key !== step && lane === role ? row : []));
  let row = workers.get(step)?.row ?? 1;
  while (taken.includes(row)) row += 1;
  const subject = conversations.get(`step ${step}`) ?? conversations.get(role);
  workers.set(step, { lane: role, row, subject, waitEndsMs });
}

/** Gives the time since the last event to each who was at work or waiting, or else to the harness. */
function extendTo(timeline: TimelineFold, toMs: number): void {
  const { workers, countedMs: fromMs, waitReason } = timeline;
  const waitEnds = [...workers.values()].map(({ waitEndsMs }) => waitEndsMs);
  add(timeline, {
    lane: "waiting",
    row: 1,
    subject: waitReason,
    fromMs,
    toMs: Math.min(toMs, Math.max(0, ...waitEnds)),
  });
  if (workers.size === 0) add(timeline, { lane: "harness", row: 1, fromMs, toMs });
  for (const { waitEndsMs, ...worker } of workers.values())
    add(timeline, { ...worker, fromMs: Math.max(fromMs, waitEndsMs), toMs });
  timeline.countedMs = toMs;
}

function add({ spans, latest }: TimelineFold, span: Span): void {
  if (span.toMs <= span.fromMs) return;
  const name = `${span.lane} ${span.row}`;
  const last = latest.get(name);
  if (last && last.toMs >= span.fromMs && last.subject === span.subject) {
    last.toMs = span.toMs;
  } else {
    spans.push(span);
    latest.set(name, span);
  }
}

const MOST_POINTS = 300;

/** With no more points of spend than a chart can show. The last is always among them. */
export function timelineOf({ spans, spend, rounds, resumes }: TimelineFold): Timeline {
  const stride = Math.ceil(spend.length / MOST_POINTS);
  return { spans, spend: spend.filter((_, index) => (spend.length - 1 - index) % stride === 0), rounds, resumes };
}
