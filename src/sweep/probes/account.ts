import type { ProbeContext } from "../probe-context.ts";
import type { Interaction } from "../trail.ts";

const UNKNOWN =
  /\b(invalid|incorrect|wrong|unknown)\b.{0,25}\b(password|credentials)\b|\b(user|account) (was )?not found\b|\bno (such )?account\b.{0,10}\b(found|exists|with)\b/i;

/** Catches an app that accepts a sign-up and then does not know the account. */
export function reportLostAccount(probe: ProbeContext, { control, marker }: Interaction, lines: string[]): void {
  const refusal = lines.find((line) => line.length < 120 && UNKNOWN.test(line));
  const account = probe.visitor.accounts.registered;
  if (!refusal || !marker || !account || !probe.visitor.accounts.signedInAsOwn(control)) return;
  probe.found({
    kind: "lost-on-reload",
    severity: "warning",
    seen: `The app had accepted a sign-up as ${account.email}. Signing in with the same details gives "${refusal}", so the account and what it holds are out of reach.`,
    identity: "account",
  });
}
