import type { Control } from "./injected/controls.ts";
import type { Account } from "./injected/fill.ts";

const SIGNS_UP = /\b(sign ?up|register|create|join|get started)\b/i;
const SIGNS_IN = /\b(log|sign) ?in\b/i;
const ERASES = /\b(delete|close|deactivate)\b.*\baccount\b|\b(reset|clear|erase)\b.*\b(data|all|everything)\b/i;
/** How a demo prints its own sign-in: "Password: secret", or "ann@example.com / secret". */
const PRINTED_PASSWORD = /password(?::|\s+is)[ \t]*["“']?([^\s"”',)]+)|@[\w.-]+ \/ (\S+)/i;

export const signsIn = ({ asksPassword, name }: Control): boolean =>
  asksPassword && SIGNS_IN.test(name) && !SIGNS_UP.test(name);

/** Who the sweep says it is. It signs up as someone new each time, and signs in as the last of them. */
export class Accounts {
  /** The last account that the app accepted. */
  registered: Account | undefined;
  private latest: Account | undefined;
  private count = 0;

  for(control: Control, pageText: string): Account {
    if (ERASES.test(control.name)) this.registered = undefined;
    this.latest = this.choose(control, pageText);
    return this.latest;
  }

  /** Notes that a form went through, and says whether it was a sign-up. */
  accepted({ asksPassword, name }: Control): boolean {
    const signedUp = asksPassword && SIGNS_UP.test(name);
    if (signedUp) this.registered = this.latest;
    return signedUp;
  }

  /** Whether the control that was just used tried to sign in to the registered account. */
  signedInAsOwn(control: Control): boolean {
    return (
      signsIn(control) &&
      this.latest?.email === this.registered?.email &&
      this.latest?.password === this.registered?.password
    );
  }

  private choose({ asksPassword, name }: Control, pageText: string): Account {
    if (asksPassword && SIGNS_UP.test(name)) this.count += 1;
    const user = `robin${40 + this.count}`;
    const own = { user, email: `${user}@example.com`, password: "Plausible-Pass-42" };
    const printed = asksPassword && !SIGNS_UP.test(name) && PRINTED_PASSWORD.exec(pageText);
    if (!printed) return own;
    return {
      user: /user ?(?:name)?:[ \t]*([^\s,]+)/i.exec(pageText)?.[1] ?? own.user,
      email: /[\w.+-]{1,64}@[\w-]+(\.\w+)+/.exec(pageText)?.[0] ?? own.email,
      password: printed[1] ?? printed[2] ?? own.password,
    };
  }
}
