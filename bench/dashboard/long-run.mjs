// Writes the record of a long night with no model: a journal, transcripts, pictures and checkpoints of the real formats.
import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { Settings } from "../../dist/domain/settings/settings.js";
import { criteriaOf, numberSpec } from "../../dist/domain/spec/spec.js";
import { requireGit } from "../../dist/run/preflight/git.js";
import { Checkpoints } from "../../dist/workspace/checkpoints.js";

const EXAMPLES = join(import.meta.dirname, "../../prompts/design-examples");
const SOURCES = join(import.meta.dirname, "../../src/checks/steps");
const ROUNDS = 5;
const STORIES_A_FEATURE = 10;
const SUBJECTS = "track clip note mixer effect loop tempo marker sample export preset bus meter take region".split(" ");
const DEEDS = "adds renames moves splits copies mutes deletes finds colours reorders".split(" ");

/** Full-size JPEGs of real pages, at replay's quality, no two alike. */
async function writePictures(folder, count) {
  mkdirSync(folder, { recursive: true });
  const pages = await Promise.all(
    readdirSync(EXAMPLES)
      .filter((name) => name.endsWith(".jpg"))
      .map((name) => sharp(join(EXAMPLES, name)).resize(1300, 820).raw().toBuffer({ resolveWithObject: true })),
  );
  const names = Array.from({ length: count }, (_, index) => `picture-${index}.jpg`);
  for (const [index, name] of names.entries()) {
    const [{ data, info }, shift] = [pages[index % pages.length], Math.floor(index / pages.length)];
    const part = { left: shift % 20, top: Math.floor(shift / 20) % 20, width: 1280, height: 800 };
    await sharp(data, { raw: info }).extract(part).jpeg({ quality: 70 }).toFile(join(folder, name));
  }
  return names;
}

function specOf(criteria) {
  const features = Array.from({ length: criteria / STORIES_A_FEATURE }, (_, index) => {
    const subject = SUBJECTS[index % SUBJECTS.length];
    const story = (deed) => ({
      text: `A musician ${deed} a ${subject}, and the arrangement shows the change.`,
      source: "brief",
      kind: "checked",
      keepsData: false,
    });
    return { title: `The ${subject} editor`, description: `All about a ${subject}.`, stories: DEEDS.map(story) };
  });
  const prose = {
    overview: "A studio in the browser.",
    audience: "Musicians.",
    dataModel: "Songs.",
    design: "A desk.",
  };
  return numberSpec({ name: "Night Studio", ...prose, assumptions: ["A song has one tempo."], features });
}

const checkOf = ({ id, text }) => ({
  title: text,
  steps: [
    { do: "fill", target: 'role=textbox[name="Name"]', value: id },
    { do: "click", target: 'role=button[name="Apply"]', proves: true },
    { expect: "text", target: "#arrangement", contains: id },
  ],
});
const PROBLEM = {
  cause: "expectation",
  step: 3,
  message: 'Expected the new name, but saw "Untitled".',
  expected: "the new name",
  actual: '"Untitled"',
  console: ["uncaught TypeError: clip is undefined (arrangement.js:88)"],
  network: ["GET / answered 200", "PUT /api/clips/reorder answered 422"],
};

export async function writeLongRun(store, { events: wanted, criteria, pictures: pictureCount }) {
  const id = "20270101-000000-000long";
  const [runDir, dir] = [join(store, "runs", id), join(store, "long-app")];
  for (const folder of [join(runDir, "transcripts"), dir]) mkdirSync(folder, { recursive: true });
  const pictures = await writePictures(join(runDir, "pictures"), pictureCount);
  const checkpoints = await Checkpoints.open(await requireGit({ env: process.env }), join(runDir, "checkpoints"), dir);
  const spec = specOf(criteria);
  const code = readdirSync(SOURCES).filter((name) => name.endsWith(".ts"));
  const texts = code.map((name) => readFileSync(join(SOURCES, name), "utf8"));

  const events = [];
  let at = Date.now() - 8 * 3_600_000;
  function record(type, fields) {
    at += 400;
    events.push({ type, at, ...fields });
  }
  const usage = { input: 20, output: 90, cacheRead: 9000, cacheWrite: 200, cacheWriteHour: 0 };
  const turnsEach = Math.ceil((wanted - criteria * (ROUNDS + 1)) / (2 * (2 * ROUNDS + 1)));

  /** One step of a role: a tool call and its answer, over and over. */
  function work(key, role, finish) {
    const name = role === "generator" ? role : key;
    record("step-started", { key });
    record("conversation-started", { name, role, session: key });
    const lines = [{ at, from: "harness", content: `Work on ${key}.` }];
    for (let turn = 0; turn < turnsEach; turn++) {
      const [call, file] = [`${key}-${turn}`, turn % code.length];
      record("spent", { role, model: "claude-opus-5-6", usage, usd: 0.0045, estimated: false });
      record("activity", { role, text: `Read ${code[file]}` });
      const answer = texts[file].slice((turn * 37) % 900).slice(0, 600);
      lines.push(
        {
          at,
          from: "model",
          content: [{ type: "tool_use", id: call, name: "Read", input: { file_path: code[file] } }],
        },
        { at, from: "tools", content: [{ type: "tool_result", tool_use_id: call, content: answer }] },
      );
    }
    appendFileSync(join(runDir, "transcripts", `${name.replaceAll("/", ".")}.jsonl`), asLines(lines));
    finish();
    record("step-finished", { key });
  }

  const settings = Settings.parse({ budget: 200 });
  record("run-started", { format: 1, id, brief: "A full-featured DAW in the browser", dir, cwd: dir, settings });
  work("plan", "planner", () => record("spec-written", { spec }));
  let taken = 0;
  const nextPicture = () => pictures[taken++ % pictures.length];
  for (let round = 1; round <= ROUNDS; round++) {
    record("round-started", { round });
    for (const [index, name] of code.entries()) {
      const edits = Math.floor((round + index) / 3);
      writeFileSync(join(dir, name), texts[index].replace("\n\n", `\n\n${"// An edit.\n".repeat(edits)}`));
    }
    const checkpoint = await checkpoints.save();
    work(`round-${round}/build`, "generator", () => record("built", { round, checkpoint }));
    if (round === 2) {
      record("waiting", { until: at + 1_800_000, reason: "a rate limit" });
      at += 1_800_000;
    }
    work(`round-${round}/qa`, "evaluator", () => {
      for (const [index, criterion] of criteriaOf(spec).entries()) {
        const stored = { id: `C${index + 1}`, criterion: criterion.id, check: checkOf(criterion) };
        if (round === 1) record("check-saved", { round, stored });
        const hasFailed = (index * 7) % 23 < ROUNDS + 1 - round || index % 41 === round;
        const outcome = hasFailed ? { status: "failed", problem: PROBLEM } : { status: "passed" };
        const result = { ...outcome, pictures: { before: nextPicture(), after: nextPicture() } };
        record("check-replayed", { checkpoint, check: stored.id, result });
      }
      const scored = (score) => ({ score, reason: "As far as it goes." });
      const scores = { depth: scored(3 + round), functionality: scored(1 + round), design: scored(7), code: scored(8) };
      record("scored", { checkpoint, scores, summary: "It is getting there.", picture: nextPicture() });
      record("round-reviewed", { round });
    });
  }
  record("run-ended", { outcome: "failed", reason: `The limit of ${ROUNDS} rounds was reached.` });
  writeFileSync(join(runDir, "journal.jsonl"), asLines(events));
  return { id, runDir, events: events.length };
}

const asLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
