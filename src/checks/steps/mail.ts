import { setTimeout as sleep } from "node:timers/promises";
import { originFor, originsOf } from "../../browser/engine/origins.ts";
import { quote, StepFailure } from "../../browser/failure.ts";
import type { BrowserSession } from "../../browser/session.ts";
import { stretched } from "../../browser/settle.ts";
import { type Mail, matchingMails } from "../../domain/checks/mail.ts";
import type { Action } from "../../domain/checks/steps.ts";

export function mailsOf({ app }: BrowserSession): readonly Mail[] {
  if (!app.mails) throw new StepFailure("check", "Only an app that runs from a manifest has a mailbox.");
  return app.mails;
}

export function describeMails(mails: readonly Mail[]): string {
  const newest = mails
    .slice(-3)
    .map(({ to, subject, text }) => `to ${to.join(", ")}: ${quote(subject)} ${quote(text, 200)}`);
  return newest.join("; ") || "no mail";
}

/** Follows a link in the newest matching mail, as its recipient would. */
export async function followMail(session: BrowserSession, step: Extract<Action, { do: "mail" }>): Promise<void> {
  const origins = originsOf(session.app, []);
  const isWanted = (link: string): boolean =>
    URL.canParse(link) && Boolean(originFor(new URL(link), origins)) && link.includes(step.link ?? "");
  for (const deadline = Date.now() + stretched(session.patienceMs); Date.now() < deadline; await sleep(50)) {
    const link = matchingMails(mailsOf(session), step).at(-1)?.links.find(isWanted);
    if (link) return session.goto(link);
  }
  throw new StepFailure(
    "expectation",
    `Expected a mail with a link into the app, but saw ${describeMails(mailsOf(session))}.`,
  );
}
