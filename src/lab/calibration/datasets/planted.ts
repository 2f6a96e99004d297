import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import { Check } from "../../../domain/checks/check.ts";
import { UsageError } from "../../../domain/util/errors.ts";
import { parseYaml } from "../../../domain/util/yaml.ts";
import { readUserFile } from "../../../run/input/user-files.ts";
import { resolveTarget } from "../../../run/targets/target.ts";
import { isInside } from "../../../sandbox/mounts.ts";
import { isDependencyFolder } from "../../../workspace/files.ts";
import type { Specimen } from "../specimen.ts";

export const ANSWERS_FILE = "answers.yaml";

const prose = z.string().trim().min(1);

const Bug = z.strictObject({
  is: prose.describe("What goes wrong"),
  groups: z.array(prose).default([]),
  file: prose.default("app.js"),
  replace: z.string().min(1).describe("Text that the working app has exactly once"),
  with: z.string().default(""),
});
type Bug = z.infer<typeof Bug>;

export const Answers = z.strictObject({
  about: prose.optional(),
  criteria: z
    .array(
      z.strictObject({
        text: prose,
        bug: Bug.optional(),
        steps: Check.shape.steps.optional().describe("A check that shows the answer to be right"),
      }),
    )
    .min(1),
});
export type Answers = z.infer<typeof Answers>;

/** The folder itself if it has answers, or else those within it that do. */
export function plantedFolders(folder: string): string[] {
  const hasAnswers = (each: string): boolean => existsSync(join(each, ANSWERS_FILE));
  if (hasAnswers(folder)) return [folder];
  return readdirSync(folder)
    .sort()
    .map((name) => join(folder, name))
    .filter(hasAnswers);
}

export function readAnswers(folder: string): Answers {
  const file = join(folder, ANSWERS_FILE);
  return parseYaml(readUserFile(file, "answers"), Answers, file);
}

/** A working app and its answers give two specimens: the app as it is, and its twin with every bug planted. */
export function twinsIn(folder: string): Specimen[] {
  const { about, criteria } = readAnswers(folder);
  const app = resolveTarget({ env: {}, cwd: folder }, { location: join(folder, "app") }).location;
  const bugs = criteria.flatMap(({ bug }) => bug ?? []);
  const planted = plant(app, bugs, join(folder, ANSWERS_FILE));
  const family = basename(folder);
  const twin = (kind: "broken" | "fixed", changed: Map<string, string>): Specimen => ({
    name: `${family}/${kind}`,
    family,
    title: family,
    isWhole: true,
    about,
    answers: criteria.map(({ text, bug }) => {
      const fails = kind === "broken" && bug !== undefined;
      return { criterion: text, passes: !fails, reason: fails ? bug.is : undefined, groups: bug?.groups };
    }),
    async layOut(to) {
      await cp(app, to, { recursive: true, dereference: true, filter: (path) => !isDependencyFolder(path) });
      for (const [file, text] of changed) writeFileSync(join(to, file), text);
    },
  });
  return [...(bugs.length > 0 ? [twin("broken", planted)] : []), twin("fixed", new Map())];
}

function plant(app: string, bugs: Bug[], answersFile: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const bug of bugs) {
    const refuse = (cause: string): UsageError => new UsageError(`${answersFile}: the bug "${bug.is}" ${cause}.`);
    if (!isInside(app, join(app, bug.file))) throw refuse(`names ${bug.file}, which is outside the app`);
    const parts = (files.get(bug.file) ?? readUserFile(join(app, bug.file), "app's")).split(bug.replace);
    if (parts.length !== 2) throw refuse(`replaces text that ${bug.file} has ${parts.length - 1} times, not once`);
    files.set(bug.file, parts.join(bug.with));
  }
  return files;
}
