import { patiently } from "../../browser/patience.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import { Variables } from "../../browser/variables.ts";
import { explain, type Problem } from "../../checks/explain.ts";
import { perform } from "../../checks/perform.ts";
import { verify } from "../../checks/steps/expectations.ts";
import { isRelative, snapshotFor } from "../../checks/steps/visual.ts";
import { isAction, isExpectation } from "../../domain/checks/steps.ts";
import type { Driver } from "./subjects.ts";

const placeholder = (name: string): string => `\${${name}}`;

/** Performs a test's steps with the code that replays its check. */
export function driverOn(session: BrowserSession): Driver {
  function fail({ message, log = [] }: Problem): never {
    throw new Error([message, ...log].join("\n  "));
  }
  const explained = async (error: unknown): Promise<never> => fail(await explain(session, error, 0));
  const value = (name: string): string => session.values.fill(placeholder(name));
  return {
    async run(step, before) {
      if (before && isExpectation(step)) return void (await verify(session, step, before).catch(explained));
      const problem = await perform(session, [step]);
      if (problem) fail(problem);
      return isAction(step) && step.do === "capture" ? value(step.as) : undefined;
    },
    async baseline(step) {
      if (!isExpectation(step) || !isRelative(step)) return {};
      await session.settle(CALM.look).catch(explained);
      return patiently(session, () => snapshotFor(session, step)).catch(explained);
    },
    async settle() {
      await session.page().catch(explained);
      await session.settle(CALM.proof).catch(explained);
    },
    value,
    page() {
      if (!session.current) throw new Error('No page is open yet. Start with: await page.goto("/")');
      return session.current;
    },
  };
}

/** The first number in a text, such as "Total: $12.50", with an amount added. */
export function plus(text: string, amount: number): string {
  const values = new Variables();
  values.set("text", text);
  return values.fill(placeholder(`text${amount < 0 ? "" : "+"}${amount}`));
}
