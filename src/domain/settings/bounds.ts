import { z } from "zod";

/** What the commands of one role, or one command or service of the app, may use. */
export const BoundsSettings = z.strictObject({
  memoryMb: z.int().min(32).optional().describe("Megabytes of memory: 4096, or half of the machine's if that is less"),
  temporaryMb: z
    .int()
    .min(8)
    .optional()
    .describe("Megabytes of temporary files: 2048, or a quarter of the machine's memory if that is less"),
  processes: z.int().min(8).max(100_000).default(512).describe("Processes at once"),
  backgroundCommands: z
    .int()
    .nonnegative()
    .default(5)
    .describe("Commands that a role may leave running. Beyond that the oldest is ended"),
  backgroundMinutes: z.number().positive().default(30).describe("How long a role may leave a command running"),
});
export type BoundsSettings = z.infer<typeof BoundsSettings>;

export type Bounds = Required<BoundsSettings>;

export function boundsOn(machineMb: number, settings: BoundsSettings = BoundsSettings.parse({})): Bounds {
  return {
    ...settings,
    memoryMb: settings.memoryMb ?? Math.min(4096, Math.floor(machineMb / 2)),
    temporaryMb: settings.temporaryMb ?? Math.min(2048, Math.floor(machineMb / 4)),
  };
}

/** The bound that was passed, as the end of a sentence such as "It was ended, because …". */
export function describeBound(name: keyof Bounds, bounds: Bounds): string {
  const reasons: Record<keyof Bounds, string> = {
    memoryMb: `it used more than ${bounds.memoryMb} MB of memory`,
    temporaryMb: `temporary files reached ${bounds.temporaryMb} MB`,
    processes: `more than ${bounds.processes} processes were running`,
    backgroundCommands: `more than ${bounds.backgroundCommands} commands were left in the background`,
    backgroundMinutes: `it was left in the background for ${bounds.backgroundMinutes} minutes`,
  };
  return `${reasons[name]} (the owner's setting bounds.${name})`;
}
