import type { Role } from "../settings/settings.ts";
import type { Event } from "../state/events.ts";
import type { History } from "../state/history.ts";

export type Lane = Role | "harness" | "waiting";

/** Times here are a run's active time, so a night's pause takes no room. */
export interface Span {
  lane: Lane;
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

export interface TimelineFold extends Timeline {
  conversations: Partial<Record<Lane, string>>;
  /** The conversation of each step. */
  conversationOf: Map<string, string>;
  current: Lane;
  waitEndsMs: number;
}

export function beginTimeline(): TimelineFold {
  return {
    spans: [],
    spend: [],
    rounds: [],
    resumes: [],
    conversations: {},
    conversationOf: new Map(),
    current: "harness",
    waitEndsMs: 0,
  };
}

/** `history` already holds the event. */
export function applyToTimeline(timeline: TimelineFold, event: Event, { activeMs, spend }: History): void {
  // A reply is recorded when it ends, so the time before it was its role's.
  if (event.type === "spent" && event.role !== "app") turnTo(timeline, event.role, event.step);
  extend(timeline, "waiting", Math.min(activeMs, timeline.waitEndsMs));
  extend(timeline, timeline.current, activeMs);

  switch (event.type) {
    case "conversation-started":
      timeline.conversations[event.role] = event.name;
      if (event.step) timeline.conversationOf.set(event.step, event.name);
      timeline.current = event.role;
      break;
    case "activity":
      turnTo(timeline, event.role ?? "harness", event.step);
      break;
    case "step-finished":
      timeline.current = "harness";
      break;
    case "waiting":
      timeline.conversations.waiting = event.reason;
      timeline.waitEndsMs = Math.max(timeline.waitEndsMs, activeMs + event.until - event.at);
      break;
    case "run-resumed":
      timeline.resumes.push(activeMs);
      timeline.current = "harness";
      timeline.waitEndsMs = 0;
      break;
    case "round-started":
      timeline.rounds.push({ atMs: activeMs, round: event.round });
      break;
    case "spent":
      timeline.spend.push({ atMs: activeMs, usd: spend.usd });
      break;
  }
}

function turnTo(timeline: TimelineFold, lane: Lane, step: string | undefined): void {
  timeline.current = lane;
  timeline.conversations[lane] = (step && timeline.conversationOf.get(step)) ?? timeline.conversations[lane];
}

function extend({ spans, conversations }: TimelineFold, lane: Lane, toMs: number): void {
  const last = spans.at(-1);
  const [fromMs, subject] = [last?.toMs ?? 0, conversations[lane]];
  if (toMs <= fromMs) return;
  if (last?.lane === lane && last.subject === subject) last.toMs = toMs;
  else spans.push({ lane, fromMs, toMs, subject });
}

const MOST_POINTS = 300;

/** With no more points of spend than a chart can show. The last is always among them. */
export function timelineOf({ spans, spend, rounds, resumes }: TimelineFold): Timeline {
  const stride = Math.ceil(spend.length / MOST_POINTS);
  return { spans, spend: spend.filter((_, index) => (spend.length - 1 - index) % stride === 0), rounds, resumes };
}
