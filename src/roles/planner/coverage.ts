import { hash } from "ohash";
import { defineTool, handedIn, Refusal } from "../../domain/ports/tool.ts";
import {
  coveredSpec,
  joined,
  LONG_BRIEF_PASSAGES,
  MOST_PASSAGES_A_STORY,
  PassageCoverage,
  portionsOf,
  unaccounted,
  whyNoAccount,
} from "../../domain/spec/coverage.ts";
import type { Passage } from "../../domain/spec/passages.ts";
import { criteriaOf, newCriteriaOf, Spec } from "../../domain/spec/spec.ts";
import { dollars } from "../../domain/state/spend.ts";
import { bullets, paragraphs, section, specMarkdown } from "../../domain/views/documents.ts";
import { askForResult } from "../ask-for-result.ts";
import { announce, currentSpec, type RoleContext, recordSpec } from "../context.ts";

/** What the planner's own prompts reckon with, repairs included. */
const USD_A_STORY = 1;

/** A planner summarises a long brief, so it is then taken through it a portion at a time, as QA is through a spec. */
export async function coverBrief(context: RoleContext, key: string, brief: string): Promise<void> {
  const { history, journal } = context;
  if (history.steps.has(`${key}/covered`)) return;
  const { passagesOf } = await import("../../domain/spec/passages.ts");
  const passages = passagesOf(brief);
  if (passages.length < LONG_BRIEF_PASSAGES) return;
  const draft = await journal.step(`${key}/draft`, Spec, async () => currentSpec(context));
  const portions = portionsOf(passages);
  const accounts: PassageCoverage[] = [];
  for (const [index, portion] of portions.entries()) {
    // An account names passages by number, so it holds only for the very passages that it was given.
    const id = hash(portion.map(({ number, text }) => [number, text]))
      .replace(/\W/g, "")
      .slice(0, 8);
    const part = { key: `${key}/portion-${index + 1}-${id}`, title: `${index + 1} of ${portions.length}`, portion };
    accounts.push(
      await journal.step(part.key, PassageCoverage, () => askForAccount(context, part, draft, joined(accounts))),
    );
  }
  await journal.step(`${key}/covered`, Spec, async () => {
    const account = joined(accounts);
    const spec = recordSpec(context, coveredSpec(draft, passages, account));
    context.exchange.publish("coverage.md", coverageMarkdown(passages, spec, account));
    const [stories, { budget }] = [newCriteriaOf(spec).length, history.settings];
    if (stories * USD_A_STORY > budget)
      announce(
        context,
        `${stories} stories are more than ${dollars(budget)} is likely to buy; expect a pause at the cap`,
      );
    return spec;
  });
}

async function askForAccount(
  context: RoleContext,
  { key, title, portion }: { key: string; title: string; portion: Passage[] },
  draft: Spec,
  earlier: PassageCoverage,
): Promise<PassageCoverage> {
  let account = joined([]);
  const left = (): number[] => unaccounted(portion, account).map(({ number }) => number);
  announce(context, `holding the spec to the brief, portion ${title}`);
  await askForResult(context, {
    role: "planner",
    key,
    code: context.exchange.dir,
    system: context.say("planner"),
    task: context.say("planner-coverage", {
      title,
      briefFile: context.exchange.publish("brief.md", context.history.start.brief),
      most: String(MOST_PASSAGES_A_STORY),
      passages: portionMarkdown(portion),
      spec: paragraphs(
        specMarkdown(draft),
        section(
          "Features that earlier portions added to",
          bullets([...new Set(earlier.add.map((each) => each.feature))]),
        ),
      ),
    }),
    tool: defineTool({
      name: "account_for_passages",
      description: "Say what becomes of each passage. Calls add up.",
      input: PassageCoverage,
      async run(more) {
        const problem = whyNoAccount(more, portion, draft, joined([earlier, account]));
        if (problem) throw new Refusal(`Nothing of this call was recorded.\n${problem}`);
        account = joined([account, more]);
        return left().length > 0 ? `Recorded. Still to account for: ${left().join(", ")}.` : handedIn();
      },
    }),
    isDone: () => left().length === 0,
  });
  return account;
}

function portionMarkdown(portion: Passage[]): string {
  return portion
    .map(({ number, under, text }, index) => {
      const place = under.join(" > ");
      const isNewPlace = place !== (portion[index - 1]?.under.join(" > ") ?? "");
      return `${isNewPlace ? `\n(Under: ${place || "no heading"})\n` : ""}[${number}] ${text}`;
    })
    .join("\n")
    .trim();
}

function coverageMarkdown(passages: Passage[], spec: Spec, { untestable }: PassageCoverage): string {
  const fates = new Map<string, string[]>();
  for (const { id, text, quotes = [text] } of criteriaOf(spec))
    for (const quote of quotes) fates.set(quote, [...(fates.get(quote) ?? []), id]);
  const fateOf = ({ number, text }: Passage): string =>
    fates.get(text)?.join(", ") ??
    (untestable.some((each) => each.passages.includes(number)) ? "not tested" : "background");
  return `# What became of each passage of the brief\n\n${bullets(passages.map((each) => `(${fateOf(each)}) ${each.text}`))}`;
}
