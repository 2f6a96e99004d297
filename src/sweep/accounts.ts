import type { Control } from "./page/controls.ts";
import type { Account } from "./page/fill.ts";

const SIGNS_UP = /\b(sign ?up|register|create|join|get started)\b/i;
/** How a demo prints its own sign-in: "Password: secret", or "ann@example.com / secret". */
const PRINTED_PASSWORD = /password(?::|\s+is)[ \t]*["“']?([^\s"”',)]+)|@[\w.-]+ \/ (\S+)/i;

/** Who the sweep says it is. It signs up as someone new each time, and signs in as the last of them. */
export class Accounts {
  private count = 0;

  for({ asksPassword, name }: Control, pageText: string): Account {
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
