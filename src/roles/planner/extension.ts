import { z } from "zod";
import { defineTool, handedIn, Refusal } from "../../domain/ports/tool.ts";
import { ExtraFeature } from "../../domain/spec/spec.ts";
import { evidenceOn, roundInWorkspace } from "../../domain/state/ledger.ts";
import { bullets, specMarkdown } from "../../domain/views/documents.ts";
import { askForResult } from "../ask-for-result.ts";
import { currentSpec, type RoleContext } from "../context.ts";

/** Turns what the evaluator missed into features of at most `room` stories in all. There may be none. */
export function planExtension(context: RoleContext, key: string, room: number): Promise<ExtraFeature[]> {
  const { ledger, start } = context.history;
  const { scoring } = evidenceOn(ledger, roundInWorkspace(ledger)?.checkpoint);
  return context.journal.step(key, z.array(ExtraFeature), async () => {
    let planned: ExtraFeature[] | undefined;
    await askForResult(context, {
      role: "planner",
      key,
      system: context.say("planner"),
      task: context.say("planner-extension", {
        room: String(room),
        missed: bullets(scoring?.missed ?? []),
        depth: scoring?.scores.depth.reason ?? "",
        brief: start.brief,
        spec: specMarkdown(currentSpec(context)),
      }),
      tool: defineTool({
        name: "extend_spec",
        description: "Add features to the spec. An empty list leaves it as it is.",
        input: z.strictObject({ features: z.array(ExtraFeature) }),
        async run({ features }) {
          const count = features.flatMap(({ stories }) => stories).length;
          if (count > room) throw new Refusal(`These are ${count} stories, and there is room for ${room}.`);
          planned = features;
          return handedIn();
        },
      }),
      isDone: () => planned !== undefined,
    });
    return planned ?? [];
  });
}
