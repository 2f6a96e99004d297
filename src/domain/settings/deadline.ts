import { UsageError } from "../util/errors.ts";

const SPAN =
  /^(?:(\d+(?:\.\d+)?)\s*d\s*)?(?:(\d+(?:\.\d+)?)\s*h\s*)?(?:(\d+(?:\.\d+)?)\s*m(?:in)?\s*)?(?:(\d+(?:\.\d+)?)\s*s)?$/i;
const SPAN_MS = [86_400_000, 3_600_000, 60_000, 1000];
const TIME_OF_DAY = /^(?:([01]?\d|2[0-3]):([0-5]\d)|(0?[1-9]|1[0-2])(?::([0-5]\d))?\s*([ap])m)$/i;
const DATE_AND_TIME = /^(\d{4})-(\d\d)-(\d\d)[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;

/** Reads `07:00` (the next one, local time), `6h` or `2027-01-31 07:00` as a time after `now`. `none` is never. */
export function parseDeadline(typed: string, now: number): number {
  const text = typed.trim();
  if (text.toLowerCase() === "none") return Number.POSITIVE_INFINITY;
  const time = text && (afterSpan(text, now) ?? nextTimeOfDay(text, now) ?? onDate(text));
  if (!time || !Number.isFinite(new Date(time).getTime())) {
    throw new UsageError(`--until cannot read "${typed}". Write it like 07:00, 6h, 1h30m or "2027-01-31 07:00".`);
  }
  if (time <= now) throw new UsageError(`--until ${typed} has already passed.`);
  return time;
}

function afterSpan(text: string, now: number): number | undefined {
  const parts = SPAN.exec(text)?.slice(1);
  return parts?.reduce((time, part, index) => time + Number(part ?? 0) * (SPAN_MS[index] ?? 0), now);
}

function nextTimeOfDay(text: string, now: number): number | undefined {
  const [whole, hours, minutes, clockHours, clockMinutes, half] = TIME_OF_DAY.exec(text) ?? [];
  if (!whole) return undefined;
  const hour = half ? (Number(clockHours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  const today = new Date(now);
  const on = (days: number): number =>
    new Date(
      today.getFullYear(),
      today.getMonth(),
      today.getDate() + days,
      hour,
      Number(minutes ?? clockMinutes ?? 0),
    ).getTime();
  return on(0) > now ? on(0) : on(1);
}

function onDate(text: string): number | undefined {
  const [year = 0, month = 0, day = 0] = DATE_AND_TIME.exec(text)?.slice(1).map(Number) ?? [];
  // Date.parse would take 30 February for 2 March.
  const exists = year > 0 && new Date(year, month - 1, day).getDate() === day;
  return exists ? Date.parse(text.replace(" ", "T")) : undefined;
}
