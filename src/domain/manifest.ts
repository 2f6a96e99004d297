import { z } from "zod";

export const MANIFEST_FILE = "whetstone-app.yaml";

const command = z.string().trim().min(1);
const innerPath = z
  .string()
  .refine((path) => !path.startsWith("/") && !path.split("/").includes(".."), "must be a relative path with no ..");

const Service = z.strictObject({
  dir: innerPath.default("."),
  install: command.optional(),
  seed: command.optional(),
  start: command,
  ready: z.string().startsWith("/").optional(),
});
export type Service = z.infer<typeof Service>;

export const Manifest = z
  .strictObject({
    services: z.record(z.string().regex(/^[a-z][a-z0-9_-]*$/i, "use letters, digits, - and _"), Service),
    open: z.string().optional(),
    database: innerPath.optional(),
    postgres: z.boolean().optional(),
    tests: z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(command)).default([]),
  })
  .transform((manifest) => ({ ...manifest, open: manifest.open ?? Object.keys(manifest.services).at(-1) ?? "" }))
  .refine(({ services, open }) => Object.hasOwn(services, open), {
    path: ["open"],
    message: "list at least one service, and let `open` name one of them",
  });
export type Manifest = z.infer<typeof Manifest>;

/** The variable through which the other services find this one. */
export function urlVariable(service: string): string {
  return `${service.toUpperCase().replaceAll("-", "_")}_URL`;
}
