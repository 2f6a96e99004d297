import { defineTool, handedIn, Refusal, type Tool } from "../domain/ports/tool.ts";
import { ContractReply, contractOf, Proposal, Talk, whyIncomplete } from "../domain/spec/contract.ts";
import type { Criterion } from "../domain/spec/spec.ts";
import { Stage } from "../domain/spec/stage.ts";
import { stillDue } from "../domain/state/ledger.ts";
import { Paused } from "../domain/util/errors.ts";
import {
  bullets,
  contractMarkdown,
  criterionLine,
  paragraphs,
  section,
  specMarkdown,
} from "../domain/views/documents.ts";
import { askForResult } from "./ask-for-result.ts";
import { type BuildContext, currentSpec, type RoleContext, recordSpec } from "./context.ts";
import { runGenerator } from "./generator/run-generator.ts";
import { taskValues } from "./generator/tasks.ts";

const storiesOf = ({ history }: RoleContext, sprint: Stage): Criterion[] => stillDue(history.ledger, sprint);

function sprintValues(context: RoleContext, sprint: Stage): Record<string, string> {
  return {
    ...taskValues(context),
    title: sprint.title,
    stories: bullets(storiesOf(context, sprint).map(criterionLine)),
  };
}

/** The generator has this tool throughout a run of sprints, and can use it only when `receive` is given. */
export function contractTools(context: RoleContext, receive?: (proposal: Proposal) => void): Tool[] {
  if (context.history.ledger.stages[0]?.kind !== "sprint") return [];
  const tool = defineTool({
    name: "propose_contract",
    description: "Before a sprint, say what you will build and how success is verified.",
    input: Proposal,
    async run(proposal) {
      if (!receive) throw new Refusal("This sprint's contract is settled.");
      receive(proposal);
      return handedIn("Sent to the evaluator.");
    },
  });
  return [tool];
}

export function proposeContract(
  context: BuildContext,
  key: string,
  sprint: Stage,
  last?: Talk,
): Promise<Proposal | null> {
  return context.journal.step(key, Proposal.nullable(), async () => {
    if (storiesOf(context, sprint).length === 0) return null;
    let proposal: Proposal | undefined;
    const receive = (sent: Proposal): void => {
      const problem = whyIncomplete(
        sent,
        storiesOf(context, sprint).map(({ id }) => id),
      );
      if (problem) throw new Refusal(problem);
      proposal = sent;
    };
    await runGenerator(context, {
      key,
      system: "generator",
      task: paragraphs(
        context.say("generator-contract", sprintValues(context, sprint)),
        last && objectionsText(sprint, last),
      ),
      moreTools: contractTools(context, receive),
      missing: () => (proposal ? [] : ["a contract, through propose_contract"]),
      onlyTalks: true,
    });
    if (!proposal)
      throw new Paused(`The generator proposed no valid contract for ${sprint.title}. Resume to ask again.`);
    return proposal;
  });
}

function objectionsText(sprint: Stage, talk: Talk): string {
  const wanted = bullets(contractOf(sprint, talk).criteria.map(({ text }) => text));
  return section(
    "The evaluator rejected your last proposal",
    `${talk.answer.reason}\n\nIt would sign these lines:\n${wanted}`,
  );
}

export function answerProposal(context: RoleContext, key: string, sprint: Stage, proposal: Proposal): Promise<Talk> {
  return context.journal.step(key, Talk, async () => {
    let answer: ContractReply | undefined;
    const lines = proposal.lines.map(
      ({ story, text, keepsData, promises = [], apiOnly }, index) =>
        `${index + 1}. (${story}) ${text}${keepsData ? " [keeps data]" : ""}${promises.map((each) => ` [${each}]`).join("")}${apiOnly ? " [API only]" : ""}`,
    );
    await askForResult(context, {
      role: "evaluator",
      key,
      system: context.say("evaluator-contract"),
      task: context.say("evaluator-contract-task", {
        ...sprintValues(context, sprint),
        approach: proposal.approach,
        lines: lines.join("\n"),
      }),
      tool: defineTool({
        name: "answer_contract",
        description: "Agree to the contract or reject it. Your rewrites and additions stand if the talks end here.",
        input: ContractReply,
        async run(given) {
          const stray = given.rewrite.find(({ line }) => line > lines.length);
          if (stray) throw new Refusal(`There is no line ${stray.line}.`);
          answer = given;
          return handedIn();
        },
      }),
      isDone: () => answer !== undefined,
    });
    const talk = {
      proposal,
      answer: answer ?? { agreed: false, reason: "The evaluator gave no answer.", rewrite: [], add: [] },
    };
    context.journal.append({ type: "talked", stage: sprint.key, talk });
    return talk;
  });
}

export function settleContract(context: RoleContext, key: string, sprint: Stage, last?: Talk): Promise<Stage> {
  return context.journal.step(key, Stage, async () => {
    if (!last) return sprint;
    const contract = contractOf(sprint, last);
    const { contracts = [], ...rest } = currentSpec(context);
    const others = contracts.filter(({ title }) => title !== contract.title);
    const spec = recordSpec(context, { ...rest, contracts: [...others, contract] });
    context.exchange.publish("spec.md", specMarkdown(spec));
    context.exchange.publish(`${sprint.key}/contract.md`, contractMarkdown(spec.contracts?.at(-1) ?? contract));
    return { ...sprint, due: [...sprint.due, ...contract.criteria.map(({ id }) => id)] };
  });
}
