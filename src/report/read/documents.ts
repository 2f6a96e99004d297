import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { EventOf } from "../../domain/state/events.ts";
import type { DetailedHistory } from "../../domain/views/detailed-history.ts";
import { bullets, paragraphs, section, specMarkdown } from "../../domain/views/documents.ts";
import { flatName } from "../../domain/views/routes.ts";
import type { Listed } from "../../domain/views/types.ts";
import { filesIn } from "./run-files.ts";

export interface Document extends Listed {
  read(): string;
}

/** The exchange keeps only the latest of these, and the journal keeps all. */
const IN_THE_JOURNAL = /^spec\.md$|^handoffs\/|\/handoff\.md$/;

/** The spec, each file of the exchange in the order written, the talks behind each contract, and every handoff. */
export function documentsOf(runDir: string, { history, talks, handoffs }: DetailedHistory): Document[] {
  const { spec } = history.ledger;
  const exchange = join(runDir, "exchange");
  const written = filesIn(exchange, ".md").filter(({ name }) => !IN_THE_JOURNAL.test(name));
  const stages = [...new Set(talks.map(({ stage }) => stage))];
  return [
    ...(spec ? [fromText("spec", specMarkdown(spec))] : []),
    ...written.map(({ name, size }) => ({
      name: flatName(name.replace(/\.md$/, "")),
      size,
      read: () => readFileSync(join(exchange, name), "utf8"),
    })),
    ...stages.map((key) => fromText(`${key}.talks`, talksMarkdown(talks.filter(({ stage }) => stage === key)))),
    ...handoffs.map(({ conversation, by, markdown }, index) =>
      fromText(`handoff-${index + 1}`, `*For ${conversation}, written by the ${by}.*\n\n${markdown}`),
    ),
  ];
}

const fromText = (name: string, text: string): Document => ({ name, size: text.length, read: () => text });

function talksMarkdown(talks: EventOf<"talked">[]): string {
  return paragraphs(
    "# How the contract was reached",
    ...talks.flatMap(({ talk: { proposal, answer } }, index) => [
      section(
        `Proposal ${index + 1}`,
        paragraphs(
          proposal.approach,
          proposal.lines.map(({ story, text }, at) => `${at + 1}. ${story}: ${text}`).join("\n"),
        ),
      ),
      section(
        `The evaluator ${answer.agreed ? "agrees" : "objects"}`,
        paragraphs(
          answer.reason,
          bullets([
            ...answer.rewrite.map(({ line, text, kind }) => `Line ${line} becomes: ${text ?? kind ?? "keeps data"}`),
            ...answer.add.map(({ story, text }) => `Added for ${story}: ${text}`),
          ]),
        ),
      ),
    ]),
  );
}
