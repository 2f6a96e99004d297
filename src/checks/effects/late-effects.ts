import type { BrowserSession } from "../../browser/session.ts";
import { CALM } from "../../browser/settle.ts";
import type { ActionGroup } from "../../domain/checks/action-groups.ts";

/**
 * Waits for what a proving action has still to send, such as a save that is put off for a second. The next step would
 * wait as long before it left the page; any other may be in a hurry, and is not held up.
 */
export async function awaitLateEffects(session: BrowserSession, next: ActionGroup | undefined): Promise<void> {
  const action = next?.action?.do;
  if (action === undefined || ["user", "tab"].includes(action)) await session.settle(CALM.proof);
  else if (["goto", "reload", "back", "restart"].includes(action)) await session.settle(CALM.leaving);
  else return;
  // A request that the last timer began may be reported a moment later.
  await session.settle({ timersMs: 0 });
}
