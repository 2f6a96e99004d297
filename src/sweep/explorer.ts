import type { Findings } from "./findings.ts";
import { type Frontier, type Lead, pageOf } from "./frontier.ts";
import { type Control, whyNotAllListed } from "./injected/controls.ts";
import { type Look, look, traceOf } from "./injected/look.ts";
import { readReaction } from "./injected/reaction.ts";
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

/** What all who work on one sweep have in common. */
export interface Shared {
  report: Findings;
  frontier: Frontier;
  trials: TranslationTrials;
  pages: Set<string>;
  /** The keys of the controls that were used. */
  used: Set<string>;
}

/** Follows one lead at a time, runs the probes on what it finds, and collects new leads. */
export class Explorer {
  private present: Control[] = [];
  private readonly began = Date.now();
  private axeMs = 0;

  constructor(private readonly shared: Shared) {}

  /** Starts from the page that the visitor has opened, and examines it unless another has. */
  async enter(visitor: Visitor): Promise<void> {
    const { report, pages } = this.shared;
    const probe = new ProbeContext(visitor, report, []);
    if ((await visitor.controls()).length === 0) await visitor.settle(SLOW);
    if (pages.size > 0) visitor.requestLog.takeTrouble();
    else {
      const seen = await visitor.ask(look);
      if ((await examine(probe, seen)) === "unusable") return void pages.add(pageOf(visitor.address));
      reportStub(probe, linesOf((seen.blank ? await visitor.ask(look) : seen).text));
      await this.collect(probe);
      await this.survey(probe, true);
    }
    this.present = await visitor.controls();
  }

  next(): Lead | undefined {
    return this.shared.frontier.take(this.present, this);
  }

  forgetScreen(): void {
    this.present = [];
  }

  /** Says whether the lead could be reached. */
  async explore(visitor: Visitor, lead: Lead): Promise<boolean> {
    const { interaction, trail } = lead;
    const { report, frontier, trials, used } = this.shared;
    const use = await follow(visitor, lead, this.present, () =>
      examineLeftovers(new ProbeContext(visitor, report, trail)),
    );
    if (!use) {
      this.present = await visitor.controls();
      return false;
    }
    frontier.tried(lead);
    used.add(interaction.control.key);
    const probe = new ProbeContext(visitor, report, [...trail, interaction]);

    if (!visitor.inApp) {
      await examine(probe, use.after);
      this.forgetScreen();
      return true;
    }
    const early = added(use.before, use.after);
    const { dueIn } = use.reaction;
    if (WAITING.test(early.join("\n")) || (dueIn > 0 && dueIn < SLOW.timersMs && interaction.marker)) {
      await visitor.settle(SLOW);
      use.after = await visitor.ask(look);
      use.reaction = await visitor.ask(readReaction);
    }
    const health = await examine(probe, use.after, [...visitor.requestLog.said, ...added(use.before, use.after)]);
    if (health === "unusable") {
      this.forgetScreen();
      return true;
    }
    if (use.after.blank) use.after = await visitor.ask(look);

    const lines = added(use.before, use.after);
    const { said } = visitor.requestLog;
    reportStub(probe, [...said, ...lines]);
    if (health === "sound") reportDeadEnd(probe, use, lines);
    reportLostAccount(probe, interaction, [...said, ...lines]);
    if (health === "sound" && use.reaction.reliedOnText && lead.covered === undefined) await trials.add(visitor, lead);
    if (interaction.control.asksPassword && interaction.marker) await this.afterPassword(visitor, interaction);
    report.memory.tried(interaction, { ledOn: await this.collect(probe) });
    if (await this.wasRefused(visitor, interaction)) frontier.insist(lead);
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
    await examineLeftovers(probe);
    this.present = await visitor.controls();
    return true;
  }

  private async afterPassword(visitor: Visitor, { control }: Interaction): Promise<void> {
    const controls = await visitor.controls();
    this.shared.frontier.retryLinks(controls, this.shared.pages);
    const wentThrough = !controls.some(({ key }) => key === control.key);
    if (wentThrough && visitor.accounts.accepted(control)) this.shared.frontier.retrySignIn(this);
  }

  private async wasRefused(visitor: Visitor, { control, marker }: Interaction): Promise<boolean> {
    if (!marker || !control.submits || visitor.requestLog.sent) return false;
    if (!this.present.some(({ key }) => key === control.key)) return false;
    const { inField, shown, stored } = await visitor.ask(traceOf, marker);
    return inField && !shown && !stored;
  }

  /** Says whether any control is new. */
  private async collect({ visitor, trail }: ProbeContext): Promise<boolean> {
    this.present = await visitor.controls();
    const inside = this.present.filter(({ href }) => !href || visitor.requestLog.isOwn(href));
    return this.shared.frontier.add(inside, visitor.address, trail, this);
  }

  /** Looks at a page as a whole, when it is new or a tab has rewritten it. */
  private async survey(probe: ProbeContext, rewritten: boolean): Promise<void> {
    const page = pageOf(probe.visitor.page.url());
    const isNew = !this.shared.pages.has(page);
    this.shared.pages.add(page);
    // A feed or a picture is laid out by the browser, and not by the app.
    if ((isNew || rewritten) && !(await probe.visitor.ask(() => document.contentType.includes("html")))) return;
    const unlisted = (isNew || rewritten) && (await probe.visitor.ask(whyNotAllListed));
    if (unlisted) probe.report.omit(`${page}: ${unlisted}.`);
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
