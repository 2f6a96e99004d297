import { expect, test } from "vitest";
import { Frontier } from "./frontier.ts";
import { Memory } from "./memory.ts";

const control = (name, more) => ({ key: name, name, kind: "button", family: name, familySize: 1, ...more });
const [PLAIN, FORM, FAULTY] = [control("Sort"), control("Join", { submits: true, disabled: true }), control("Pay")];

/** Takes every lead of a page, and blames the faulty control. */
function sweepOf(controls, earlier, { isLate = false } = {}) {
  const memory = new Memory(earlier);
  const [frontier, taker, names] = [new Frontier(memory), {}, []];
  frontier.skipsCovered = isLate;
  frontier.add(controls, "/", [], taker);
  for (let lead = frontier.take([], taker); lead; lead = frontier.take([], taker)) {
    names.push(lead.interaction.control.name);
    memory.tried(lead.interaction, { ledOn: false });
    if (lead.interaction.control === FAULTY) memory.blame([lead.interaction]);
  }
  return { names, omissions: frontier.omissions(), memory: memory.forNextSweep({ timedOut: false }) };
}

test("late in a sweep, what worked before is left out, unless it is a form or an earlier finding is still to be met", () => {
  const { memory } = sweepOf([PLAIN, FORM, FAULTY]);
  expect(sweepOf([PLAIN, FORM, FAULTY], memory, { isLate: true })).toMatchObject({
    names: ["Pay", "Join"],
    omissions: [`/: button "Sort": not tried, having worked in an earlier round.`],
  });
  expect(sweepOf([PLAIN, FORM], memory, { isLate: true })).toMatchObject({
    names: ["Join", "Sort"],
    memory: { suspects: [] },
  });
});
