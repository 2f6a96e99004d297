import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { Mask } from "../../domain/util/secrets.ts";
import { masked, scrubTranscripts } from "./scrub.ts";

const SECRET = 'Tr0ub"4dor';
const thought = { type: "thinking", thinking: `Perhaps ${SECRET}.`, signature: "c2lnbmVk" };
const turn = (text) => JSON.stringify({ content: [thought, { type: "text", text }] });

test("a stored conversation loses its secrets, and keeps its signed thinking for the resume", async () => {
  const homes = temporaryFolder();
  const file = "generator/.claude/projects/session.jsonl";
  writeFiles(homes, { [file]: `${turn(SECRET)}\n{"torn ${SECRET}` });
  await scrubTranscripts(homes, new Mask({ PASSWORD: SECRET }));
  expect(readFileSync(join(homes, file), "utf8")).toBe(`${turn("[PASSWORD]")}\n{"torn [PASSWORD]`);
});

test("a request loses a secret that was learnt after the run began, and keeps its signed thinking", async () => {
  const mask = new Mask();
  const upstream = masked({ send: async (_path, { body }) => body }, mask);
  mask.addKeys("LOGIN", [SECRET]);
  expect(await upstream.send("/", { body: turn(SECRET) })).toBe(turn("[LOGIN]"));
});
