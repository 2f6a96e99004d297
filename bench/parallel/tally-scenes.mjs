// One app of eight equal features, built in either mode with the same code and the same trying out. Builders also pay
// for what working apart costs: stubs, a longer first handover, reading the foundation, and a handover for each feature.
import { call, editCall, readCall, scene, shellCall, writeCall } from "../../dist/demo/scenes.js";

const NAMES = ["Apples", "Bees", "Cats", "Ducks", "Eggs", "Figs", "Geese", "Hens"];
/** At scale 1. The article's DAW spent 87% of its time building, and so does the continuous run here, roughly. */
const TOKENS = { foundation: 1000, feature: 1800 };

const together = (...turns) => ({ calls: turns.flatMap(({ calls }) => calls) });
const commit = (message) => shellCall(`git add -A && git commit -qm "${message}"`, "commit");
const tag = (name) => `<script type="module" src="/features/${name}.js"></script>\n`;
const page = (names) =>
  `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Tallies</title>\n<main><h1>Tallies</h1></main>\n${names.map(tag).join("")}</html>`;
const SERVER = `import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
createServer(async ({ url }, response) => {
  const isScript = /^\\/features\\/\\w+\\.js$/.test(url);
  response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
  response.end(await readFile(isScript ? url.slice(1) : "index.html"));
}).listen(process.env.PORT, "127.0.0.1");`;
const tally = (name) => `const section = document.querySelector("main").appendChild(document.createElement("section"));
section.innerHTML = '<button>Count ${name}</button> <output id="${name}">0</output>';
section.firstChild.onclick = () => section.lastChild.value++;`;
const stepsOf = (name) => [
  { do: "click", target: `role=button[name="Count ${name}"]`, proves: true },
  { expect: "text", target: `#${name}`, equals: "1" },
];

/** Comments stand for the rest of the code that a model would write. */
const filled = (code, tokens) => `${code}\n`.padEnd(tokens * 4, `// ${"more of the same ".repeat(5)}\n`);

export function tallyScenes(scale) {
  const foundation = (names) => [
    together(
      writeCall("whetstone-app.yaml", "services:\n  web:\n    start: node server.mjs\n"),
      writeCall("server.mjs", filled(SERVER, TOKENS.foundation * scale)),
      writeCall("index.html", page(names)),
      ...names.map((name) => writeCall(`features/${name}.js`, `// ${name}\n`)),
    ),
    together(call("browser", { show: "screenshot" }), commit("Foundation")),
  ];
  const write = (name) => writeCall(`features/${name}.js`, filled(tally(name), TOKENS.feature * scale));
  const tryOut = (name) => together(call("app", { action: "restart" }), call("browser", { steps: stepsOf(name) }));
  const spec = {
    name: "Tallies",
    overview: "Counts eight things on a farm.",
    audience: "A farmer.",
    dataModel: "Eight numbers.",
    design: "Plain.",
    features: NAMES.map((name) => ({
      title: name,
      description: `A tally of ${name}.`,
      stories: [{ text: `A click counts one of the ${name}.`, source: "brief" }],
    })),
  };
  const checks = NAMES.map((name, index) => ({ criterion: `F${index + 1}.1`, title: name, steps: stepsOf(name) }));
  const scores = ["depth", "functionality", "design", "code"].map((name) => [name, { score: 8, reason: "Seen." }]);
  const summary = NAMES.map((name) => `${name} goes in features/${name}.js, which the page loads.`).join(" ");

  return [
    scene("planner", /^# Plan/m, call("submit_spec", spec)),
    scene(
      "generator",
      /^# Round 1: build$/m,
      foundation([]),
      NAMES.flatMap((name) => [
        together(write(name), editCall("index.html", "</html>", `${tag(name)}</html>`)),
        tryOut(name),
        commit(name),
      ]),
      call("hand_over", { summary: "All eight count." }),
    ),
    scene("generator", /^# Lay the foundation/m, foundation(NAMES), call("hand_over", { summary })),
    ...NAMES.map((name, index) =>
      scene(
        "generator",
        new RegExp(`^# Round 1: build F${index + 1},`, "m"),
        together(readCall("server.mjs"), readCall("index.html"), readCall(`features/${name}.js`)),
        write(name),
        tryOut(name),
        together(commit(name), call("hand_over", { summary: `${name} counts.` })),
      ),
    ),
    scene("evaluator", /^# Round 1: test/m, call("save_checks", { checks })),
    scene(
      "evaluator",
      /^# Round 1: journeys/m,
      call("browser", { show: "screenshot" }),
      call("score", { ...Object.fromEntries(scores), summary: "It counts." }),
    ),
  ];
}
