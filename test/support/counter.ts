// The smallest app that a whole run can be tested on, and the scenes of roles that build and test it.
import { call, sdkCall } from "../../src/demo/scenes.ts";

export const MANIFEST = "services:\n  web:\n    start: node server.js\n";

/** `step` is what a click adds: any value but 1 is a bug. */
export function counterFiles({ step = 1, label = "Add" } = {}) {
  const page = `<!doctype html><html lang=en><title>Counter</title><main><h1>Counter</h1><p id=n>0</p><button onclick="n.textContent=+n.textContent+${step}">${label}</button></main>`;
  return {
    "whetstone-app.yaml": MANIFEST,
    "index.html": page,
    "server.js": `require("http").createServer((_, response) => {
      response.setHeader("content-type", "text/html");
      response.end(require("fs").readFileSync("index.html"));
    }).listen(process.env.PORT, "127.0.0.1");`,
  };
}

export const bash = (command) => sdkCall("Bash", { command });

export const write = (files) =>
  bash(
    Object.entries(files)
      .map(([name, text]) => `mkdir -p "$(dirname '${name}')" && cat > '${name}' <<'END_OF_FILE'\n${text}\nEND_OF_FILE`)
      .join("\n"),
  );

export const specWith = (...stories) => ({
  name: "Counter",
  overview: "Counts clicks.",
  audience: "Doormen.",
  dataModel: "A number.",
  design: "Plain.",
  features: [{ title: "Counting", description: "One button.", stories }],
});
export const STORY = { text: "A click adds one.", source: "brief" };

export const countingSteps = (label = "Add", equals = "1") => [
  { do: "click", target: `role=button[name="${label}"]`, proves: true },
  { expect: "text", target: "#n", equals },
];

export const handOver = (more = {}) => call("hand_over", { summary: "A counter.", ...more });
export const saveCheck = (steps = countingSteps(), criterion = "F1.1") =>
  call("save_checks", { checks: [{ criterion, title: "A click adds one", steps }] });
export const fileBug = (steps = countingSteps(), more = {}) =>
  call("file_finding", {
    title: "A click adds the wrong amount",
    observed: "The count is wrong.",
    cause: "The handler adds the wrong number.",
    criterion: "F1.1",
    check: { title: "A click adds one", steps, failsAt: steps.length },
    ...more,
  });
export const screenshot = call("browser", { show: "screenshot" });
export const score = (points = 8, more = {}) =>
  call("score", {
    ...Object.fromEntries(
      ["depth", "functionality", "design", "code"].map((name) => [name, { reason: "Seen.", score: points }]),
    ),
    summary: "It counts.",
    ...more,
  });

const scene =
  (role, cue) =>
  (round, ...turns) => ({ role, cue: new RegExp(`^# Round ${round}: ${cue}`, "m"), turns });
export const planning = (...turns) => ({ role: "planner", cue: /^# Plan/m, turns });
export const marking = (marks = []) => ({
  role: "evaluator",
  cue: /^# Mark these/m,
  turns: [call("mark_criteria", { marks })],
});
export const building = scene("generator", "");
export const testing = scene("evaluator", "test");
export const scoring = scene("evaluator", "journeys");
export const ruling = scene("evaluator", "rule");
export const soloing = (...turns) => ({ role: "generator", cue: /a counter/, turns });

/** A run that passes in one round. Scenes listed before these take their place. */
export const happyScenes = [
  planning(call("submit_spec", specWith(STORY))),
  building(1, write(counterFiles()), handOver()),
  building("\\d+", handOver()),
  testing("\\d+", saveCheck()),
  scoring("\\d+", screenshot, score()),
];
