import { randomUUID } from "node:crypto";
import type { BrowserContext, Page } from "playwright-core";
import type { ActionGroup } from "../../domain/checks/action-groups.ts";
import { isSignIn } from "../effects/calls.ts";
import type { Traffic } from "../effects/traffic.ts";

type State = Awaited<ReturnType<BrowserContext["storageState"]>>;
type Entry = { name: string; value: string };

/** All that one user's browser holds. */
interface Held {
  state: State;
  /** Each tab's sessionStorage. */
  tabs: Map<Page, Entry[]>;
}

const NAMES_IDENTITY = /token|auth|jwt|session.?(id)?$|(user|client|device|visitor|player|member).?(id|name)?$/i;

/**
 * Makes a restart like coming back on another device and signing in. A sign-in cannot be repeated, as it may have been a
 * sign-up, so each browser goes back to what it held just after the set-up or its last sign-in. It also keeps the
 * cookies that the server set, and what said who it was before the proof.
 */
export class StorageEmptier {
  hasRemoved = false;
  readonly #traffic: Traffic;
  readonly #users = new Map<BrowserContext, { signedIn: Held; beforeProof?: Held; atRestart?: Held }>();
  #hasProofBegun = false;

  constructor(traffic: Traffic) {
    this.#traffic = traffic;
  }

  async adopt(context: BrowserContext): Promise<void> {
    this.#users.set(context, { signedIn: await heldBy(context) });
  }

  /** To be called before the traffic moves on to this group. */
  async onGroup({ isProving, action }: ActionGroup): Promise<void> {
    await this.#traffic.answersRead();
    const { step, calls } = this.#traffic;
    const signIns = calls.filter((call) => call.step === step && isSignIn(call));
    const beginsProof = isProving && !this.#hasProofBegun;
    this.#hasProofBegun ||= isProving;
    for (const [context, user] of this.#users) {
      const hasSignedIn = step === 0 || signIns.some((call) => call.context === context);
      if (!hasSignedIn && !beginsProof && action?.do !== "restart") continue;
      const held = await heldBy(context);
      if (hasSignedIn) user.signedIn = held;
      if (beginsProof) user.beforeProof = held;
      if (action?.do === "restart") user.atRestart = held;
    }
  }

  /** To be called while no tab shows the app, so that none can write its data back. */
  async empty(): Promise<void> {
    for (const [context, { signedIn, beforeProof, atRestart }] of this.#users) {
      // A restart within the set-up comes before anything that the check is about.
      if (!atRestart) continue;
      const now = await context.storageState({ indexedDB: true });
      const origins = now.origins.map(({ origin, localStorage }) => {
        const at = (held?: Held) => held?.state.origins.find((each) => each.origin === origin);
        const kept = identityIn(localStorage, at(signedIn)?.localStorage, at(beforeProof)?.localStorage);
        return { ...at(signedIn), origin, localStorage: kept };
      });
      const isServers = ({ name, httpOnly }: State["cookies"][number]): boolean =>
        httpOnly || this.#traffic.serverCookies.has(name);
      const own = now.cookies.filter((cookie) => !isServers(cookie));
      const cookies = [
        ...now.cookies.filter(isServers),
        ...identityIn(own, signedIn.state.cookies, beforeProof?.state.cookies),
      ];
      this.hasRemoved ||= contentsOf(now) !== contentsOf({ cookies, origins });
      await context.setStorageState({ cookies, origins });

      for (const [page, entries] of atRestart.tabs) {
        if (entries.length === 0 || page.isClosed()) continue;
        const kept = identityIn(entries, signedIn.tabs.get(page), beforeProof?.tabs.get(page));
        this.hasRemoved ||= JSON.stringify(kept) !== JSON.stringify(entries);
        await page.addInitScript(resetSessionStorage, { kept, mark: `emptied-${randomUUID()}` });
      }
    }
  }
}

/** What is left of a browser's entries. A token keeps its newest value, as an older one may have been used up. */
function identityIn<Item extends Entry>(now: Item[], signedIn: Item[] = [], beforeProof: Item[] = []): Item[] {
  return now.flatMap((entry) => {
    const earlier = (entries: Item[]): Item | undefined => entries.find(({ name }) => name === entry.name);
    const kept = (NAMES_IDENTITY.test(entry.name) && earlier(beforeProof)) || earlier(signedIn);
    return kept && /token|jwt/i.test(entry.name) ? entry : (kept ?? []);
  });
}

function contentsOf({ cookies, origins }: State): string {
  const parts = origins.flatMap(({ origin: _, ...stores }) => Object.values(stores).flat());
  return [...cookies, ...parts]
    .map((part) => JSON.stringify(part))
    .sort()
    .join();
}

async function heldBy(context: BrowserContext): Promise<Held> {
  const tabs = new Map<Page, Entry[]>();
  for (const page of context.pages()) {
    // A blank tab may not be asked.
    const entries = await page.evaluate(() => Object.entries(sessionStorage)).catch(() => []);
    tabs.set(
      page,
      entries.map(([name, value]) => ({ name, value })),
    );
  }
  return { state: await context.storageState({ indexedDB: true }), tabs };
}

/** Runs in the page at each load, and acts on the first. */
function resetSessionStorage({ kept, mark }: { kept: Entry[]; mark: string }): void {
  if (window !== top || origin === "null" || window.name.includes(mark)) return;
  window.name += mark;
  sessionStorage.clear();
  for (const { name, value } of kept) sessionStorage.setItem(name, value);
}
