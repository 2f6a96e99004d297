// A scripted evaluator that goes by what each request asks and offers, so that it serves any version.
import { call } from "../../dist/demo/scenes.js";
import { STORIES } from "./stockroom-criteria.mjs";

const SCORE = { reason: "Seen.", score: 7 };
const SCORES = { depth: SCORE, functionality: SCORE, design: SCORE, code: SCORE, summary: "It keeps stock." };

const textOf = ({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text).join("\n"));

function storiesIn(task) {
  return task.split("\n").flatMap((line) => {
    const [id, story] = [/\bF\d+\.\d+/.exec(line)?.[0], STORIES.find(({ text }) => line.includes(text))];
    return id && story ? { id, ...story } : [];
  });
}

const findingOf = ({ id, text, steps }) =>
  call("file_finding", {
    title: `The count is wrong (${id})`,
    observed: "It gives the number of rows.",
    cause: "It does not add up the quantities.",
    criterion: id,
    check: { title: text, steps, failsAt: steps.length },
  });

/** Each task takes two replies: a look in the browser, and then all that is to be handed in. */
function repliesTo(task, offers) {
  const stories = storiesIn(task);
  const marks = stories.filter(({ keepsData }) => keepsData).map(({ id }) => ({ id, keepsData: true }));
  const marking = call("mark_criteria", { marks });
  const look = call("browser", { steps: [stories[0]?.steps[0] ?? { do: "goto", path: "/" }], show: "screenshot" });
  const done = offers("done") ? [call("done")] : [];
  if (/^# Mark these/m.test(task)) return [[marking]];
  if (/^# Round \d+: journeys/m.test(task)) return [[look], [call("score", SCORES)]];
  if (!/^# Round \d+: test/m.test(task)) return [];
  const checks = stories
    .filter(({ fails }) => !fails)
    .map(({ id, text, steps }) => ({ criterion: id, title: text, steps }));
  return [
    [...(/^## Marks/m.test(task) ? [marking] : []), look],
    [
      ...(checks.length > 0 ? [call("save_checks", { checks })] : []),
      ...stories.filter(({ fails }) => fails).map(findingOf),
      ...done,
    ],
  ];
}

export function evaluatorTurn({ body: { messages, tools = [] } }) {
  const task = messages
    .filter(({ role }) => role === "user")
    .map(textOf)
    .join("\n");
  const offers = (tool) => tools.some(({ name }) => name === call(tool).calls[0].name);
  const played = messages.filter(({ role }) => role === "assistant").length;
  const reply = repliesTo(task, offers)[played];
  return reply ? { calls: reply.flatMap(({ calls }) => calls) } : { text: "Done." };
}
