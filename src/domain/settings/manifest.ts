import { z } from "zod";

export const MANIFEST_FILE = "whetstone-app.yaml";

const command = z.string().trim().min(1);
const innerPath = z
  .string()
  .refine((path) => !path.startsWith("/") && !path.split("/").includes(".."), "must be a relative path with no ..");

export const StartPath = z.string().regex(/^\/(?![/\\])/, "must be a path that starts with one /, such as /admin/");

const Service = z.strictObject({
  dir: innerPath.default(".").describe("Where this service's commands run"),
  env: z
    .record(
      z.string().regex(/^[a-z_]\w*$/i, "use letters, digits and _"),
      z.union([z.string(), z.number(), z.boolean()], "must be text").transform(String),
    )
    .optional()
    .describe("Variables for its commands, unless they are given already. A value may hold $NAME"),
  install: command.optional().describe("Run once, before the first start"),
  seed: command.optional().describe("Fills an empty $DATA_DIR"),
  start: command.describe("Stays in the foreground, and listens on $PORT"),
  ready: z.string().startsWith("/").optional().describe("A path that answers below 400 once it is up"),
});
export type Service = z.infer<typeof Service>;

export const Manifest = z
  .strictObject({
    services: z.record(z.string().regex(/^[a-z][a-z0-9_-]*$/i, "use letters, digits, - and _"), Service),
    open: z.string().optional().describe("The service that people open. By default the last"),
    path: StartPath.optional().describe("Where its pages begin, if not at /"),
    database: innerPath.optional().describe("An SQLite file in $DATA_DIR, for SQL expectations"),
    postgres: z.boolean().optional().describe("Gives the app a PostgreSQL database at $DATABASE_URL"),
    tests: z
      .union([command.transform((only) => [only]), z.array(command)], "must be a command or a list of them")
      .default([])
      .describe("Runs the project's own tests"),
  })
  .transform((manifest) => ({ ...manifest, open: manifest.open ?? Object.keys(manifest.services).at(-1) ?? "" }))
  .refine(({ services, open }) => Object.hasOwn(services, open), {
    path: ["open"],
    message: "list at least one service, and let `open` name one of them",
  });
export type Manifest = z.infer<typeof Manifest>;
