// The runs in test/stored/, which scripts/store-runs.mjs made with a released Whetstone.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { call } from "../../src/demo/scenes.ts";
import {
  bash,
  building,
  counterFiles,
  fileBug,
  handOver,
  planning,
  STORY,
  score,
  scoring,
  screenshot,
  specWith,
  testing,
  write,
} from "./counter.ts";

export const STORED = join(import.meta.dirname, "../stored/0.1.0");
/** Stands for the folder that holds `store/` and `work/`. */
export const NEUTRAL_ROOT = "/home/user";

const STORIES = [
  STORY,
  { text: "The page is headed Counter.", source: "brief", kind: "content" },
  { text: "It looks calm.", source: "brief", kind: "judged" },
];
const heading = {
  criterion: "F1.2",
  title: "The heading",
  steps: [{ expect: "text", target: "h1", equals: "Counter" }],
};
const judge = call("judge", { criterion: "F1.3", reason: "One number and one button.", passed: true });
const commit = bash("git add -A && git commit -qm 'Count clicks'");

/** Round 1 adds two at a click, and round 2 mends that. */
export const twoRounds = [
  planning(call("submit_spec", specWith(...STORIES))),
  building(1, write(counterFiles({ step: 2 })), commit, handOver()),
  building(2, write(counterFiles()), commit, handOver()),
  testing(1, fileBug(), call("save_checks", { checks: [heading] }), screenshot, judge),
  testing(2, screenshot, judge),
  scoring(1, screenshot, score(6)),
  scoring(2, screenshot, score(8)),
];

/** Rewrites a path in the text files under a folder, and in the names of the folders that the SDK names after it. */
export function relocate(folder, from, to) {
  const asName = (path) => path.replace(/[^a-zA-Z0-9]/g, "-");
  const moved = (text) => text.replaceAll(from, to).replaceAll(asName(from), asName(to));
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, moved(entry.name));
    renameSync(join(folder, entry.name), path);
    if (entry.isDirectory()) relocate(path, from, to);
    const bytes = entry.isFile() && readFileSync(path);
    if (bytes && !bytes.includes(0) && moved(`${bytes}`) !== `${bytes}`) writeFileSync(path, moved(`${bytes}`));
  }
}

/** Puts a stored run and its workspace into a world, and returns what the release said of it. */
export function unpackRun(world, name) {
  const input = brotliDecompressSync(readFileSync(join(STORED, "runs.tar.br")));
  execFileSync("tar", ["-xf", "-", "--ignore-zeros", "--no-same-owner", "--strip-components=1", name], {
    cwd: world.root,
    input,
  });
  for (const folder of [world.store, world.cwd]) relocate(folder, NEUTRAL_ROOT, world.root);
  return JSON.parse(readFileSync(join(STORED, `${name}.json`), "utf8").replaceAll(NEUTRAL_ROOT, world.root));
}
