import type { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import type { Action } from "../../domain/checks/steps.ts";

type Seed = Extract<Action, { do: "storage" }>;

/** Text is stored as it is and anything else as JSON. `null` removes the entry. */
const entriesOf = (values: Seed["local"] = {}): [string, string | null][] =>
  Object.entries(values).map(([name, value]) => [
    name,
    typeof value === "string" || value === null ? value : JSON.stringify(value),
  ]);

/** Loads the page with these entries. They are written as it starts, after all that the last page saved on leaving. */
export async function seedStorage(session: BrowserSession, step: Seed): Promise<void> {
  const context = await session.context();
  await session.settle(CALM.leaving);
  for (const [name, value] of entriesOf(step.cookies)) {
    if (value === null) await context.clearCookies({ name });
    else await context.addCookies([{ name, value, url: new URL("/", session.app.url).href }]);
  }
  const script = await context.addInitScript(
    (stores) => {
      if (window !== top || origin === "null") return;
      for (const store of ["localStorage", "sessionStorage"] as const) {
        for (const [name, value] of stores[store]) {
          if (value === null) window[store].removeItem(name);
          else window[store].setItem(name, value);
        }
      }
    },
    { localStorage: entriesOf(step.local), sessionStorage: entriesOf(step.session) },
  );
  try {
    if (session.current) await session.load(session.current, (page, options) => page.reload(options));
    else await session.goto("/");
  } finally {
    await script.dispose();
  }
}
