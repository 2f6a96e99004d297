import { z } from "zod";
import { counted } from "../util/text.ts";
import type { Passage } from "./passages.ts";
import { type Criterion, isEarlier, newCriteriaOf, type Spec, StoryDraft } from "./spec.ts";

/** A planner holds fewer passages than this in mind, and is not asked to account for them. */
export const LONG_BRIEF_PASSAGES = 20;
/** A story that stood for more would be a summary, and one check would pass for all that it left out. */
export const MOST_PASSAGES_A_STORY = 4;

const PORTION = { passages: 60, characters: 12_000 };
const DEMANDS =
  /\b(must|shall|should|(is|are) required|needs? to|has to)\b|必须|必須|应当|應當|应该|應該|不得|禁止|需要/i;

const prose = z.string().trim().min(1);
const passages = z.array(z.int()).min(1).describe("Passage numbers");

/** What the planner says has become of some passages. */
export const PassageCoverage = z.strictObject({
  covered: z.array(z.strictObject({ story: z.string(), passages })).default([]),
  add: z
    .array(
      z.strictObject({
        feature: prose.describe("The title of a feature, or of a new one"),
        ...StoryDraft.omit({ source: true }).shape,
        passages,
      }),
    )
    .default([]),
  untestable: z.array(z.strictObject({ reason: prose, passages })).default([]),
  background: z.array(z.int()).default([]),
});
export type PassageCoverage = z.infer<typeof PassageCoverage>;

export function joined(accounts: PassageCoverage[]): PassageCoverage {
  return {
    covered: accounts.flatMap(({ covered }) => covered),
    add: accounts.flatMap(({ add }) => add),
    untestable: accounts.flatMap(({ untestable }) => untestable),
    background: accounts.flatMap(({ background }) => background),
  };
}

/** As much as one conversation can go through with care. */
export function portionsOf(all: Passage[]): Passage[][] {
  const portions: Passage[][] = [];
  let characters = 0;
  for (const passage of all) {
    const last = portions.at(-1);
    const fits = last && last.length < PORTION.passages && characters + passage.text.length <= PORTION.characters;
    characters = passage.text.length + (fits ? characters : 0);
    if (fits) last.push(passage);
    else portions.push([passage]);
  }
  return portions;
}

function numbersIn({ covered, add, untestable, background }: PassageCoverage): number[] {
  return [...[...covered, ...add, ...untestable].flatMap((each) => each.passages), ...background];
}

export function unaccounted(portion: Passage[], account: PassageCoverage): Passage[] {
  const named = new Set(numbersIn(account));
  return portion.filter(({ number }) => !named.has(number));
}

/** Why this account of a portion cannot be added to the earlier ones; nothing when it can. */
export function whyNoAccount(
  account: PassageCoverage,
  portion: Passage[],
  spec: Spec,
  earlier: PassageCoverage,
): string | undefined {
  const textOf = new Map(portion.map(({ number, text }) => [number, text]));
  const stories = new Set(newCriteriaOf(spec).map(({ id }) => id));
  const loadOf = (id: string): number =>
    new Set([...earlier.covered, ...account.covered].flatMap((each) => (each.story === id ? each.passages : []))).size;
  const cited = [...new Set(account.covered.map(({ story }) => story))];
  const judged = account.add.filter(({ kind }) => kind === "judged").map(({ text }) => `"${text}"`);
  const problems = {
    "These passages are not in this portion": numbersIn(account).filter((number) => !textOf.has(number)),
    "These stories are not in the spec": cited.filter((id) => !stories.has(id)),
    [`These would stand for over ${MOST_PASSAGES_A_STORY} passages, so add stories for the rest`]: [
      ...cited.filter((id) => loadOf(id) > MOST_PASSAGES_A_STORY),
      ...account.add.filter((story) => story.passages.length > MOST_PASSAGES_A_STORY).map(({ text }) => `"${text}"`),
    ],
    "Too many of the new stories are judged, so reword these as behaviour that a check can prove":
      judged.length * 3 > portion.length ? judged : [],
    "These passages demand something, so they are not background": account.background.filter((number) =>
      DEMANDS.test(textOf.get(number) ?? ""),
    ),
  };
  const lines = Object.entries(problems).flatMap(([what, which]) =>
    which.length > 0 ? `${what}: ${which.join(", ")}.` : [],
  );
  return lines.join("\n") || undefined;
}

/** The spec with the account worked in. A passage that the account leaves out becomes a criterion, word for word. */
export function coveredSpec(draft: Spec, all: Passage[], account: PassageCoverage): Spec {
  const quoted = (numbers: number[]): string[] => [...new Set(numbers)].map((number) => all[number - 1]?.text ?? "");
  const withQuotes = (criterion: Criterion): Criterion => {
    const numbers = account.covered.flatMap(({ story, passages }) => (story === criterion.id ? passages : []));
    return numbers.length > 0 ? { ...criterion, source: "brief", quotes: quoted(numbers) } : criterion;
  };
  const features = draft.features
    .filter((feature) => !isEarlier(feature))
    .map((feature) => ({ ...feature, criteria: feature.criteria.map(withQuotes) }));
  const add = (title: string, story: Pick<Criterion, "text" | "kind" | "keepsData" | "promises" | "quotes">): void => {
    const found = features.findIndex((feature) => feature.title === title);
    const number = found + 1 || features.push({ title, description: "", criteria: [] });
    const criteria = features[number - 1]?.criteria;
    criteria?.push({ id: `F${number}.${criteria.length + 1}`, source: "brief", story: true, ...story });
  };
  for (const { feature, passages, ...story } of account.add) add(feature, { ...story, quotes: quoted(passages) });
  for (const { under, text } of unaccounted(all, account))
    add(under.at(-1) ?? "From the brief", { text, kind: "checked", keepsData: false });

  const untested = account.untestable.flatMap(({ reason, passages }) =>
    quoted(passages).map((text) => `Not tested: "${text}" (${reason})`),
  );
  const background = new Set(account.background).size;
  const passedOver = `${counted(background, "passage")} of the brief asked for nothing. The exchange's coverage.md lists them.`;
  return {
    ...draft,
    features: [...features, ...draft.features.filter(isEarlier)],
    assumptions: [...draft.assumptions, ...untested, ...(background > 0 ? [passedOver] : [])],
  };
}
