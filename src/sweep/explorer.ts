import type { Findings } from "./findings.ts";
import { Frontier, type Lead, pageOf } from "./frontier.ts";
import type { Control } from "./injected/controls.ts";
import { type Look, look, traceOf } from "./injected/look.ts";
import { readReaction } from "./injected/reaction.ts";
import { reliedOnText } from "./injected/translate.ts";
import { ProbeContext } from "./probe-context.ts";
import { probeAccessibility } from "./probes/accessibility.ts";
import { reportLostAccount } from "./probes/account.ts";
import { probeDeadControl, reportDeadEnd } from "./probes/dead-control.ts";
import { probeEmptyPromise } from "./probes/empty-promise.ts";
import { examine, examineLeftovers } from "./probes/health.ts";
import { probeOverflow } from "./probes/overflow.ts";
import { probeReload } from "./probes/reload.ts";
import { probeSetting } from "./probes/setting.ts";
import { reportStub } from "./probes/stub.ts";
import type { TranslationTrials } from "./probes/translation.ts";
import { follow } from "./route.ts";
import type { Interaction } from "./trail.ts";
import type { Visitor } from "./visitor.ts";

const WAITING = /^(loading|please wait)\b|^\w+ing\b.{0,20}(\.\.\.|…)$/im;
const SLOW = { timersMs: 2100 };
const AXE_SHARE = 0.08;

/** Follows one lead at a time, runs the probes on what it finds, and collects new leads. */
export class Explorer {
  readonly frontier = new Frontier();
  readonly pages = new Set<string>();
  readonly used = new Set<string>();
  private present: Control[] = [];
  private readonly began = Date.now();
  private axeMs = 0;

  constructor(
    private readonly report: Findings,
    private readonly trials: TranslationTrials,
  ) {}

  /** Starts from the page that the visitor has opened. */
  async enter(visitor: Visitor): Promise<void> {
    const probe = new ProbeContext(visitor, this.report, []);
    if ((await visitor.controls()).length === 0) await visitor.settle(SLOW);
    this.pages.add(pageOf(visitor.page.url()));
    if ((await examine(probe, await visitor.ask(look))) === "unusable") return;
    reportStub(probe, linesOf((await visitor.ask(look)).text));
    await this.collect(probe);
    await probeAccessibility(probe);
    await probeOverflow(probe);
    this.present = await visitor.controls();
  }

  next(): Lead | undefined {
    return this.frontier.take(this.present);
  }

  forgetScreen(): void {
    this.present = [];
  }

  /** Says whether the lead could be reached. */
  async explore(visitor: Visitor, lead: Lead): Promise<boolean> {
    const { interaction, trail } = lead;
    const use = await follow(visitor, lead, this.present, () =>
      examineLeftovers(new ProbeContext(visitor, this.report, trail)),
    );
    if (!use) {
      this.present = await visitor.controls();
      return false;
    }
    this.frontier.tried(lead);
    this.used.add(interaction.control.key);
    const probe = new ProbeContext(visitor, this.report, [...trail, interaction]);

    if (!visitor.inApp) {
      await examine(probe, use.after);
      this.forgetScreen();
      return true;
    }
    const early = added(use.before, use.after);
    const { dueIn } = await visitor.ask(readReaction);
    if (WAITING.test(early.join("\n")) || (dueIn > 0 && dueIn < SLOW.timersMs && interaction.marker)) {
      await visitor.settle(SLOW);
      use.after = await visitor.ask(look);
    }
    const health = await examine(probe, use.after);
    if (health === "unusable") {
      this.forgetScreen();
      return true;
    }
    if (use.after.blank) use.after = await visitor.ask(look);

    const lines = added(use.before, use.after);
    const { said } = visitor.requestLog;
    reportStub(probe, [...said, ...lines]);
    reportDeadEnd(probe, use, lines);
    reportLostAccount(probe, interaction, [...said, ...lines]);
    if (health === "sound" && (await visitor.ask(reliedOnText))) await this.trials.add(visitor, lead);
    if (interaction.control.asksPassword && interaction.marker) await this.afterPassword(visitor, interaction);
    await this.collect(probe);
    if (await this.wasRefused(visitor, interaction)) this.frontier.insist(lead);
    const rewritten = lines.join("").length > use.after.text.length * 0.4;
    const interactions = visitor.interactions;
    if (health === "sound") await probeDeadControl(probe, interaction, use);
    // The probe may have gone elsewhere to see whether the control leads back.
    if (visitor.interactions === interactions) await this.survey(probe, rewritten && !interaction.control.item);
    if (health === "sound") {
      const judged = use.marked && (await probeReload(probe, interaction));
      if (!judged) await probeEmptyPromise(probe, interaction, [...said, ...lines]);
      await probeSetting(probe, interaction);
    }
    examineLeftovers(probe);
    this.present = await visitor.controls();
    return true;
  }

  private async afterPassword(visitor: Visitor, { control }: Interaction): Promise<void> {
    const controls = await visitor.controls();
    this.frontier.retryLinks(controls, this.pages);
    const wentThrough = !controls.some(({ key }) => key === control.key);
    if (wentThrough && visitor.accounts.accepted(control)) this.frontier.retrySignIn();
  }

  private async wasRefused(visitor: Visitor, { control, marker }: Interaction): Promise<boolean> {
    if (!marker || !control.submits || visitor.requestLog.sent) return false;
    if (!this.present.some(({ key }) => key === control.key)) return false;
    const { inField, shown, stored } = await visitor.ask(traceOf, marker);
    return inField && !shown && !stored;
  }

  private async collect({ visitor, trail }: ProbeContext): Promise<void> {
    this.present = await visitor.controls();
    const inside = this.present.filter(({ href }) => !href || visitor.requestLog.isOwn(href));
    this.frontier.add(inside, visitor.page.url(), trail);
  }

  /** Looks at a page as a whole, when it is new or a tab has rewritten it. */
  private async survey(probe: ProbeContext, rewritten: boolean): Promise<void> {
    const page = pageOf(probe.visitor.page.url());
    const isNew = !this.pages.has(page);
    this.pages.add(page);
    const inDialog = this.present.some((control) => control.inDialog);
    const began = Date.now();
    // axe is slow and only informs, so it gets a fixed share of the time.
    if ((isNew || rewritten || inDialog) && this.axeMs < (began - this.began) * AXE_SHARE + 1500) {
      await probeAccessibility(probe);
      this.axeMs += Date.now() - began;
    }
    if ((isNew || rewritten) && !inDialog) await probeOverflow(probe);
  }
}

function linesOf(text: string): string[] {
  return text.split(/\s*[\n\t]\s*/).filter(Boolean);
}

/** Counts repeats, since a second message may have the same words as one that is still showing. */
function added(before: Look, after: Look): string[] {
  const old = new Map<string, number>();
  for (const line of linesOf(before.text)) old.set(line, (old.get(line) ?? 0) + 1);
  return linesOf(after.text).filter((line) => {
    const left = old.get(line) ?? 0;
    old.set(line, left - 1);
    return left <= 0;
  });
}
