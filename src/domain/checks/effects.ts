import { z } from "zod";

const lines = z.array(z.string()).optional();

/** What one proving action did, up to its last expectation. Each list is cut short, and is absent where it is empty. */
export const Effects = z.object({
  /** The action's number within the check's own steps. */
  step: z.int(),
  /** To the app, writes first. A WebSocket message has the method `WS`. `status` is absent if no answer came. */
  requests: z
    .array(
      z.object({ method: z.string(), path: z.string(), status: z.int().optional(), answer: z.string().optional() }),
    )
    .optional(),
  /** A row that was edited counts as one removed and one added. */
  database: z.array(z.object({ table: z.string(), added: z.int(), removed: z.int() })).optional(),
  /** What changed in the browser, by name and never by value, such as `localStorage notes` or `cookie session`. */
  storage: lines,
  mails: z.array(z.object({ to: z.array(z.string()), subject: z.string() })).optional(),
  /** File names. */
  downloads: lines,
  /** Lines of the page's outline that came (`+`) and went (`-`). */
  page: lines,
  /** Uncaught exceptions, and the app's 5xx answers. */
  errors: lines,
});
export type Effects = z.infer<typeof Effects>;

/**
 * A replay that tests the check itself. `control`: the proving action is left out. `dropped-write`: what it
 * sends never reaches the server. `fresh-data`: what follows the restart is tried on data that the action never touched.
 * In these the check must fail. `empty-browser`: the restart empties the browser's storage, and the check must pass.
 */
export const Experiment = z.enum(["control", "dropped-write", "fresh-data", "empty-browser"]);
export type Experiment = z.infer<typeof Experiment>;

/** Where a criterion says that its data is kept. `anywhere` allows the browser's own storage. */
export type PlaceOfData = "server" | "anywhere";
