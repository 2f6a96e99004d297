import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Document, isMap, isScalar, isSeq, visit } from "yaml";
import { z } from "zod";
import { Check, type Setups } from "../domain/checks/check.ts";
import { type Step, Steps } from "../domain/checks/steps.ts";
import { decode } from "../domain/util/decode.ts";
import { messageOf, UsageError } from "../domain/util/errors.ts";
import { placeOf, type Source, sourcesIn } from "../domain/util/yaml.ts";

const SETUP_FILES = ["setups.yaml", "setups.yml", "setups.json"];
const SetupFile = z.record(z.string(), Steps, "must map each set-up's name to its steps");
const MAX_BYTES = 5_000_000;

/** Reads checks from files and folders. Set-ups come from the `setups.yaml` in a check's folder or one above it. */
export async function readChecks(
  paths: string[],
): Promise<{ checks: { file: string; check: Check }[]; setups: Setups }> {
  const files = new Map<string, string>();
  for (const path of paths) {
    for (const file of await filesAt(path)) if (!SETUP_FILES.includes(basename(file))) files.set(resolve(file), file);
  }
  const checks: { file: string; check: Check }[] = [];
  const setups = new Map<string, Step[]>();
  for (const file of files.values()) {
    for (const source of await partsOf(file)) {
      const check = parse(Check, source);
      checks.push({ file, check });
      if (check.use === undefined) continue;
      const steps = await findSetup(check.use, dirname(resolve(file)));
      const refuse = (cause: string): UsageError => new UsageError(`${source.place(["use"])}: ${cause}`);
      if (!steps) throw refuse(`no set-up is named "${check.use}". Define it in a setups.yaml beside the check.`);
      if (!isDeepStrictEqual(steps, setups.get(check.use) ?? steps)) {
        throw refuse(`two different set-ups are named "${check.use}". Rename one, or run their checks apart.`);
      }
      setups.set(check.use, steps);
    }
  }
  if (checks.length === 0)
    throw new UsageError(`There is no check in ${paths.join(", ")}. Checks are YAML or JSON files.`);
  return { checks, setups: Object.fromEntries(setups) };
}

async function filesAt(path: string): Promise<string[]> {
  const found = await stat(path).catch((error) => {
    throw new UsageError(`${path}: ${error.code === "ENOENT" ? "no such file or folder" : messageOf(error)}`);
  });
  if (!found.isDirectory()) return [path];
  const entries = (await readdir(path, { withFileTypes: true }))
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .filter((entry) => entry.isDirectory() || /\.(ya?ml|json)$/i.test(entry.name))
    .sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
  return (await Promise.all(entries.map(({ name }) => filesAt(join(path, name))))).flat();
}

export async function findSetup(name: string, folder: string): Promise<Step[] | undefined> {
  const present = await readdir(folder).catch((): string[] => []);
  for (const file of SETUP_FILES.filter((candidate) => present.includes(candidate))) {
    for (const source of await partsOf(join(folder, file))) {
      const setups = parse(SetupFile, source);
      if (Object.hasOwn(setups, name)) return setups[name];
    }
  }
  const isTop = present.includes(".git") || dirname(folder) === folder;
  return isTop ? undefined : findSetup(name, dirname(folder));
}

/** A file holds one check, a list of them, or several YAML documents. */
async function partsOf(file: string): Promise<Source[]> {
  return sourcesIn(await textOf(file), file, keepSpelling).flatMap((source) =>
    Array.isArray(source.value)
      ? source.value.map((value, index): Source => ({ value, place: (path) => source.place([index, ...path]) }))
      : source,
  );
}

async function textOf(file: string): Promise<string> {
  const refuse = (cause: unknown): never => {
    throw new UsageError(`${file}: ${messageOf(cause)}`);
  };
  if ((await stat(file).catch(refuse)).size > MAX_BYTES) refuse("a check file may hold 5 MB at most");
  return decode(await readFile(file).catch(refuse), `${file}:`);
}

/** YAML reads `value: 007` as 7 and `equals: 4.50` as 4.5. Where a field is text, it means what was typed. */
function keepSpelling(document: Document): void {
  visit(document, {
    Map(_, map) {
      if (map.has("title")) respell(map.get("title", true));
      if (!map.has("do") && !map.has("expect")) return undefined;
      if (!["json", "count", "status", "box"].includes(String(map.get("expect")))) {
        for (const field of ["value", "equals", "contains", "text", "name", "key"]) respell(map.get(field, true));
      }
      return visit.SKIP;
    },
  });
}

function respell(node: unknown): void {
  if (isScalar(node) && typeof node.value === "number") node.value = node.source ?? node.value;
}

function parse<Schema extends z.ZodType>(schema: Schema, source: Source): z.output<Schema> {
  const parsed = schema.safeParse(source.value);
  if (parsed.success) return parsed.data;
  const lines = parsed.error.issues.slice(0, 5).map((issue) => {
    if (issue.code === "unrecognized_keys") {
      return `${placeOf(issue, source)}: \`${issue.keys[0]}\` is not a field; a check has title, use and steps`;
    }
    const field = issue.path.length === 1 ? `\`${String(issue.path[0])}\`: ` : "";
    return `${placeOf(issue, source)}: ${field}${issue.message}`;
  });
  throw new UsageError(lines.join("\n"));
}

/** The files that `readChecks` reads back: relative path to YAML text, one step a line. */
export function checkFiles(checks: { name: string; check: Check }[], setups: Setups): Map<string, string> {
  const files = new Map<string, string>();
  const taken = new Set(["setups"]);
  for (const { name, check } of checks) {
    const stem =
      name
        .replace(/\.ya?ml$/, "")
        .replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "-")
        .replace(/^[.-]+/, "")
        .slice(0, 60) || "check";
    let free = stem;
    for (let copy = 2; taken.has(free.toLowerCase()); copy++) free = `${stem}-${copy}`;
    taken.add(free.toLowerCase());
    files.set(`${free}.yaml`, yamlOf(check));
  }
  if (Object.keys(setups).length > 0) files.set("setups.yaml", yamlOf(setups));
  return files;
}

function yamlOf(value: Check | Setups): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Map(_, map, ancestors) {
      map.flow = ancestors.some(isSeq);
    },
    Scalar(_, scalar, ancestors) {
      if (/[\n\r]/.test(String(scalar.value)) && ancestors.some(isMap)) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}
