import type { Browser } from "../../browser/engine/chromium.ts";
import { WHEN_TRANSLATED } from "../../domain/qa/sweep-finding.ts";
import type { Findings } from "../findings.ts";
import type { Lead } from "../frontier.ts";
import { look } from "../injected/look.ts";
import { translatePage } from "../injected/translate.ts";
import { ProbeContext } from "../probe-context.ts";
import { follow } from "../route.ts";
import { targetOf } from "../trail.ts";
import { Visitor } from "../visitor.ts";

const LOST_NODE = /Failed to execute '(removeChild|insertBefore|replaceChild)' on 'Node'[^\n]*/;
/** One component is usually to blame for many controls, and each trial costs a page load. */
const MOST_ON_A_PAGE = { form: 2, choice: 2, other: 1 };
const MOST_IN_ALL = 12;

/**
 * A browser's translator swaps text nodes for <font> elements, and code that still holds the old nodes throws.
 * A move that relied on such a node is made again on a translated page, while the sweep goes on. That happens in a
 * context of its own that cannot write to the app, so that it changes nothing that the other probes see.
 */
export class TranslationTrials {
  /** For each move that was queued, its page and sort. */
  private readonly groups = new Map<string, string>();
  private queue = Promise.resolve();
  private current: Visitor | undefined;
  private stopped = false;

  constructor(
    private readonly browser: Browser,
    private readonly report: Findings,
  ) {}

  /** Queues a trial of a move that has just gone well in this visitor's tab. */
  async add(visitor: Visitor, lead: Lead): Promise<void> {
    const { item, family, key, kind, submits } = lead.interaction.control;
    const identity = `translated ${item ? family : key}`;
    const sort = submits ? "form" : kind === "choice" ? "choice" : "other";
    const group = `${lead.page} ${sort}`;
    const alike = [...this.groups.values()].filter((other) => other === group).length;
    if (this.groups.has(identity) || alike >= MOST_ON_A_PAGE[sort] || this.groups.size >= MOST_IN_ALL) return;
    const seed = 1000 + this.groups.set(identity, group).size;
    const storageState = await visitor.page.context().storageState();
    this.queue = this.queue.then(async () => {
      let tried = false;
      try {
        if (this.stopped) return;
        this.current = await Visitor.arrive(this.browser, visitor.app, this.report, {
          seed,
          storageState,
          sendsNoWrites: true,
        });
        tried = !this.stopped && (await this.trial(this.current, lead, identity));
      } catch {
        // The page hung, or the sweep ended and closed it. Either way it is noted below.
      } finally {
        if (!tried)
          this.report.doubt(`${targetOf(lead.interaction)}: may crash on a translated page, and was not tried there.`);
        await this.current?.leave().catch(() => {});
      }
    });
  }

  finished(): Promise<void> {
    return this.queue;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.current?.leave().catch(() => {});
    await this.queue;
  }

  /** Says whether the move could be made. */
  private async trial(visitor: Visitor, lead: Lead, identity: string): Promise<boolean> {
    const { page } = visitor;
    let translated = false;
    let thrown: string | undefined;
    const hear = (message: string): void => {
      if (translated) thrown ??= LOST_NODE.exec(message)?.[0];
    };
    page.on("pageerror", ({ message }) => hear(message));
    // An error boundary catches the exception, logs it and shows its apology in place of the page.
    page.on("console", (line) => line.type() === "error" && hear(line.text()));
    await visitor.open(lead.interaction.url);
    const use = await follow(visitor, lead, await visitor.controls(), async () => {
      await visitor.ask(translatePage);
      translated = true;
    });
    if (use && !thrown) await visitor.settle({ timersMs: 2100 });
    if (!thrown) return use !== undefined;
    const outcome = (await visitor.ask(look)).blank ? "goes blank" : "throws";
    new ProbeContext(visitor, this.report, [...lead.trail, lead.interaction]).found({
      kind: "crash",
      severity: "warning",
      target: `${targetOf(lead.interaction)} ${WHEN_TRANSLATED}`,
      seen:
        `This works as it is, but when the browser has translated the page before the last step, the page ${outcome}: ` +
        `${thrown} A translator replaces text nodes, so text that comes and goes needs an element of its own.`,
      identity,
    });
    return true;
  }
}
