import { z } from "zod";
import { type Contract, Criterion } from "./spec.ts";
import type { Stage } from "./stage.ts";

export const MOST_TALKS = 3;

const prose = z.string().trim().min(1);

const { promises } = Criterion.shape;

const Line = z.strictObject({
  story: z.string().describe("The id of the story that it serves"),
  text: prose,
  keepsData: z.boolean().optional(),
  promises,
  apiOnly: z.boolean().optional().describe("It is proved through the API, not in the browser"),
});

/** The generator cannot mark a line as content or judged: only the evaluator may make one easier to pass. */
export const Proposal = z.strictObject({ approach: prose, lines: z.array(Line).min(1) });
export type Proposal = z.infer<typeof Proposal>;

const kind = Criterion.shape.kind.optional();

export const ContractReply = z.strictObject({
  reason: prose,
  rewrite: z
    .array(
      z.strictObject({
        line: z.int().positive(),
        text: prose.optional(),
        keepsData: z.boolean().optional(),
        promises,
        kind,
      }),
    )
    .default([]),
  add: z.array(z.strictObject({ ...Line.shape, kind })).default([]),
  agreed: z.boolean(),
});
export type ContractReply = z.infer<typeof ContractReply>;

export const Talk = z.object({ proposal: Proposal, answer: ContractReply });
export type Talk = z.infer<typeof Talk>;

/** Why a proposal does not cover its sprint; nothing when it does. */
export function whyIncomplete({ lines }: Proposal, stories: string[]): string | undefined {
  const stray = lines.find(({ story }) => !stories.includes(story));
  if (stray) return `${stray.story} is not a story of this sprint. They are: ${stories.join(", ")}.`;
  const missing = stories.filter((id) => !lines.some(({ story }) => story === id));
  return missing.length > 0 ? `No line serves ${missing.join(", ")}. Each story needs at least one.` : undefined;
}

/** The proposal with the evaluator's changes. It can reword and add but not remove, so this is the stricter version. */
export function contractOf(sprint: Stage, { proposal, answer }: Talk): Contract {
  const rewritten = proposal.lines.map((line, index) => {
    const change = answer.rewrite.findLast((each) => each.line === index + 1);
    return {
      ...line,
      text: change?.text ?? line.text,
      keepsData: line.keepsData || change?.keepsData,
      promises: [...new Set([...(line.promises ?? []), ...(change?.promises ?? [])])],
      kind: change?.kind,
    };
  });
  const criteria = [...rewritten, ...answer.add].map(
    ({ text, kind = "checked", keepsData = false, promises, apiOnly }, index): Criterion => ({
      id: `S${sprint.key.replace(/\D/g, "")}.${index + 1}`,
      text,
      source: "contract",
      kind,
      keepsData,
      ...(promises?.length ? { promises } : {}),
      story: !apiOnly,
    }),
  );
  return { title: sprint.title, approach: proposal.approach, agreed: answer.agreed, criteria };
}
