import {
  CHECKS,
  editServer,
  fileForgetting,
  lookAndScore,
  SPEC,
  saveChecks,
  saveOnStamp,
  source,
  writeApp,
} from "./reading-list.ts";
import { call, commitAndHandOver, type Scene, scene, shellCall } from "./scenes.ts";

const SERVER = source("server.mjs");
const between = (first: string, next: string): string => SERVER.slice(SERVER.indexOf(first), SERVER.indexOf(next));

/** The lines of the server that each feature adds. The first two lie side by side, so their merge has a conflict. */
const FEATURES = [
  { title: "Adding", code: between("  books.push(", "  return { books };\n}") },
  { title: "Refusing duplicates", code: between("  if (book) return", "  books.push(") },
  { title: "Stamping", code: between('  if (request.method === "PATCH"', "  if (!title)") },
].map((feature) => ({ ...feature, stub: `  // ${feature.title} goes here.\n` }));

const RESOLVE = `node - <<'END'
const fs = require("node:fs");
const both = ${JSON.stringify(between("  if (book) return", "  return { books };\n}"))};
fs.writeFileSync("server.mjs", fs.readFileSync("server.mjs", "utf8").replace(/^<{7}[^]*^>{7}.*\\n/m, () => both));
END`;

/** Three builders take a feature each, one resolves a conflict, and a bug goes back to the builder who wrote it. */
export function parallelScenes(): Scene[] {
  const stories = SPEC.features.flatMap((feature) => feature.stories);
  const features = FEATURES.map(({ title }, index) => ({ title, description: `${title}.`, stories: [stories[index]] }));
  const foundation = FEATURES.reduce((server, { code, stub }) => server.replace(code, stub), SERVER);
  return [
    scene("planner", /^# Plan/m, call("submit_spec", { ...SPEC, features })),
    scene(
      "generator",
      /^# Lay the foundation/m,
      writeApp({ "server.mjs": foundation }),
      commitAndHandOver("The card is there, with a place in the server for each feature"),
    ),
    ...FEATURES.map(({ title, stub, code }, index) =>
      scene(
        "generator",
        new RegExp(`^# Round 1: build F${index + 1},`, "m"),
        editServer(stub, code),
        commitAndHandOver(`${title} works`),
      ),
    ),
    scene(
      "generator",
      /^# Merge:/m,
      shellCall(RESOLVE, "keep both sides"),
      commitAndHandOver("A duplicate is refused before it is added"),
    ),
    scene(
      "evaluator",
      /^# Round 1: test/m,
      saveChecks({ "F1.1": CHECKS.adding, "F2.1": CHECKS.duplicate }),
      fileForgetting("F3.1"),
    ),
    scene("evaluator", /^# Round 1: journeys/m, lookAndScore(4, "It forgets what was finished.")),
    scene("generator", /^# Round 2: repair/m, saveOnStamp, commitAndHandOver("Stamping a book now saves the card")),
    scene("evaluator", /^# Round \d+: journeys/m, lookAndScore(8, "Adding, refusing and stamping all hold.")),
  ];
}
