import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { stringify } from "yaml";
import { z } from "zod";
import { MANIFEST_FILE } from "../../../domain/settings/manifest.ts";
import { messageOf, UsageError } from "../../../domain/util/errors.ts";
import { describeIssue } from "../../../domain/util/yaml.ts";
import { readUserFile } from "../../../run/input/user-files.ts";
import { isInside } from "../../../sandbox/mounts.ts";
import { isDependencyFolder } from "../../../workspace/files.ts";
import type { Dataset, Specimen } from "../specimen.ts";

export const LABELS_FILE = "WebTestBench.jsonl";
const APP_FOLDERS = ["web_applications", "web_applications_zip", "."];
const LARGEST_APP_BYTES = 200_000_000;

const Entry = z.object({
  index: z.string().regex(/^\w[\w.-]*$/, "must be the name of the app's folder"),
  instruction: z.string(),
  checklist: z
    .array(
      z.object({
        content: z.string().trim().min(1),
        class: z.string().optional(),
        pass: z.boolean(),
        bug: z.string().nullish(),
      }),
    )
    .min(1),
});
type Entry = z.infer<typeof Entry>;

// Each app is a Vite project with no server. Once built it needs none of its 400 packages, and starts far sooner.
const INSTALL = [
  "npm install --no-audit --no-fund",
  "npm run build",
  "rm -rf node_modules",
  "npm install --no-audit --no-fund --prefix .server sirv-cli@3",
];
const MANIFEST = {
  services: {
    web: {
      install: INSTALL.join(" && "),
      start: ".server/node_modules/.bin/sirv dist --single --quiet --host 127.0.0.1 --port $PORT",
    },
  },
};

export function parseLabels(text: string, file: string): Entry[] {
  return text.split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    try {
      return Entry.parse(JSON.parse(line));
    } catch (error) {
      const cause =
        error instanceof z.ZodError
          ? error.issues.map(describeIssue).join("; ")
          : `each line must be one whole JSON object. ${messageOf(error)}`;
      throw new UsageError(`${file}:${index + 1}: ${cause}`);
    }
  });
}

/** Reads the labels, one app a line, and finds each app beside them as a folder or a zip file. */
export function readWebTestBench(file: string): Dataset {
  const entries = parseLabels(readUserFile(file, "labels"), file);
  if (entries.length === 0) throw new UsageError(`${file} is empty. It needs a line of labels for each app.`);
  const specimens = entries.flatMap((entry) => {
    const places = APP_FOLDERS.map((folder) => join(dirname(file), folder, entry.index));
    const source = [...places, ...places.map((place) => `${place}.zip`)].find(existsSync);
    return source ? specimenOf(entry, source) : [];
  });
  if (specimens.length === 0) {
    throw new UsageError(
      `${file} has no app beside it. Put each one's folder or zip file, named by its "index", in ${join(dirname(file), "web_applications")}.`,
    );
  }
  const absent = entries.length - specimens.length;
  return {
    name: "WebTestBench",
    specimens,
    isForeign: true,
    notes: [
      "The answers are those of WebTestBench's authors (Kong et al., arXiv 2603.25226).",
      ...(absent > 0 ? [`${absent} of the ${entries.length} labelled apps are not in the folder.`] : []),
    ],
  };
}

function specimenOf({ index, instruction, checklist }: Entry, source: string): Specimen {
  return {
    name: index,
    family: index,
    title: "app",
    isWhole: true,
    about: instruction,
    answers: checklist.map((item) => ({
      criterion: item.content,
      passes: item.pass,
      reason: item.bug || undefined,
      groups: item.class ? [item.class] : [],
    })),
    async layOut(folder) {
      if (source.endsWith(".zip")) unzipApp(source, folder);
      else await cp(source, folder, { recursive: true, filter: (path) => !isDependencyFolder(path) });
      writeFileSync(join(folder, MANIFEST_FILE), stringify(MANIFEST));
    },
  };
}

function unzipApp(zip: string, folder: string): void {
  let bytes = 0;
  let files: Record<string, Uint8Array>;
  try {
    files = unzipSync(readFileSync(zip), {
      filter({ name, originalSize }) {
        bytes += originalSize;
        if (bytes > LARGEST_APP_BYTES) throw new Error("it unpacks to over 200 MB");
        return !name.endsWith("/");
      },
    });
  } catch (error) {
    throw new UsageError(`${zip} cannot be read: ${messageOf(error)}.`);
  }
  const [outermost] = Object.keys(files)
    .filter((name) => basename(name) === "package.json")
    .sort((first, second) => first.length - second.length);
  if (!outermost) throw new UsageError(`${zip} holds no package.json.`);
  const root = outermost.slice(0, -"package.json".length);
  for (const [name, content] of Object.entries(files)) {
    const file = join(folder, name.slice(root.length));
    if (!name.startsWith(root) || !isInside(folder, file)) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
}
