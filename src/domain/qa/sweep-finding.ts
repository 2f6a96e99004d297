import { z } from "zod";

/** A defect that a probe found with no model. */
export const SweepFinding = z.object({
  kind: z.enum(["crash", "dead-control", "stub", "lost-on-reload", "failed-request", "accessibility", "overflow"]),
  severity: z.enum(["error", "warning"]),
  /** The page, and the control by its visible name. */
  target: z.string(),
  detail: z.string(),
  /** Other pages and controls at which the same defect showed. */
  alsoAt: z.array(z.string()).optional(),
});
export type SweepFinding = z.infer<typeof SweepFinding>;

/** What a sweep leaves for that of the app's next version, as digests of controls. */
export const SweepMemory = z.object({
  /** Those that worked and led to nothing further, the one tried longest ago first. */
  covered: z.array(z.string()),
  /** Those on the way to a finding. */
  suspects: z.array(z.string()),
});
export type SweepMemory = z.infer<typeof SweepMemory>;

/** With what the evaluator made of it, where it took a decision. */
export type DecidedSweepFinding = SweepFinding & { decision?: string | undefined };

/** Ends the target of a crash that takes a translated page. No step translates one, so a role cannot confirm it. */
export const WHEN_TRANSLATED = "(page translated)";

/** What two sightings of one crash share, on whatever port and line. */
export function crashKey({ target, detail }: SweepFinding): string {
  return /Uncaught ([^(\n]*)/.exec(detail)?.[1]?.replace(/\d+/g, "0").trim() ?? target;
}

/** What two sweeps' sightings of one error share, whatever ids the app gave its records. */
export function errorKey({ kind, target }: Pick<SweepFinding, "kind" | "target">): string {
  const withoutIds = target.replace(/(?<=[/=])(?:\d+|(?=[\w-]*\d)[\w-]{8,})(?![\w-])/g, "0");
  return `${kind} ${withoutIds}`;
}
