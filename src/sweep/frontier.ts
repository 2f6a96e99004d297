import { counted } from "../domain/util/text.ts";
import { signsIn } from "./accounts.ts";
import type { Control } from "./injected/controls.ts";
import type { Memory } from "./memory.ts";
import { type Interaction, type Trail, targetOf, urlOf } from "./trail.ts";

/** A move that is still to be made, and the way to it. */
export interface Lead {
  interaction: Interaction;
  trail: Trail;
  page: string;
  /** Who came upon it. Others have instances of their own, where its trail may not lead to it. */
  finder: object;
  /** It lay on the way to a finding of the last sweep. */
  suspect: boolean;
  /** Set if it worked in an earlier sweep, and the higher the more lately. */
  covered: number | undefined;
  /** The sweep failed to get back to it once. */
  missed?: boolean;
  /** It was followed before, so nothing is lost if it cannot be reached now. */
  repeat?: boolean;
}

const LEAVES = /\b(log|sign)[ -]?(out|off)\b|\b(delete|close) (my )?account\b/i;
const DESTROYS = /\b(delete|remove|clear|reset|archive|discard|trash\d?)\b/i;
const WIPES = /\b(clear|reset|erase)\b|\b(delete|remove) (all|everything)\b/i;
const DISMISSES = /^(cancel|close|dismiss|back|x icon|[×✕x])$|^back\b/i;
const OPENS = /\b(new|add|create|edit|book|reserve|start|next|continue|checkout|confirm|save|plus|pencil)\b/i;
/** How many moves deep the sweep goes. Beyond this an app is usually making new controls as fast as they are used. */
const DEEPEST = 12;
const SKIPPED = {
  deep: `being more than ${DEEPEST} steps from the front page`,
  alike: "since several that are built alike were",
  covered: "having worked in an earlier round",
};

/** An address with its ids taken out, so that a thousand product pages count as one. */
export function pageOf(url: string): string {
  const { pathname, hash } = urlOf(url);
  return (pathname + (/^#!?\/./.test(hash) ? hash.split("?")[0] : "")).replace(/[\w-]*\d[\w-]*/g, "#");
}

class Tally<Key> extends Map<Key, number> {
  of(key: Key): number {
    return this.get(key) ?? 0;
  }
  add(key: Key): void {
    this.set(key, this.of(key) + 1);
  }
}

/** Decides what to try next: new pages first, then what is new on each, and the tenth of a kind last. */
export class Frontier {
  private readonly known = new Set<string>();
  private readonly leads = new Set<Lead>();
  private readonly families = new Tally<string>();
  private readonly pages = new Tally<string>();
  private readonly misses = new Tally<Trail>();
  /** The trails that only their finder can follow. */
  private readonly reserved = new WeakSet<Trail>();
  private markers = 0;
  private signIn: Lead | undefined;
  /** Set when there is no more time for what worked in an earlier sweep. */
  skipsCovered = false;

  constructor(private readonly memory: Memory) {}

  /** Notes the controls that a trail has led to, and says whether any is new. */
  add(controls: Control[], url: string, trail: Trail, finder: object): boolean {
    const page = pageOf(url);
    const before = this.leads.size;
    const add = (interaction: Interaction) =>
      this.leads.add({ interaction, trail, page, finder, ...this.memory.recall(interaction) });
    for (const control of controls) {
      const id = `${control.key} ${control.disabled}`;
      if (this.known.has(id)) continue;
      this.known.add(id);
      const fills = control.submits || control.kind === "field" || control.kind === "select";
      if (fills) add({ control, url, marker: this.newMarker() });
      if (!fills || (control.submits && !control.disabled)) add({ control, url });
    }
    return this.leads.size > before;
  }

  /** Makes links to pages that were never reached worth following again, as they are after signing in. */
  retryLinks(controls: Control[], reached: ReadonlySet<string>): void {
    const waiting = new Set([...this.leads].map(({ interaction }) => interaction.control.key));
    for (const { key, href } of controls) {
      if (href && !reached.has(pageOf(href)) && !waiting.has(key)) this.known.delete(`${key} false`);
    }
  }

  /** Removes and returns the best lead, given the controls that are on the screen. */
  take(present: Control[], taker: object): Lead | undefined {
    const here = new Set(present.map(({ key }) => key));
    let best: { lead: Lead; cost: number } | undefined;
    for (const lead of this.remaining()) {
      const isForeign = lead.finder !== taker;
      if (isForeign && (lead.repeat || lead.missed || this.reserved.has(lead.trail))) continue;
      const cost = this.costOf(lead, here.has(lead.interaction.control.key)) + (isForeign ? 4 : 0);
      if (!best || cost < best.cost) best = { lead, cost };
    }
    if (best) this.leads.delete(best.lead);
    return best?.lead;
  }

  /** Has the sign-in form tried again, by the one who now has an account for it. */
  retrySignIn(finder: object): void {
    if (this.signIn) this.leads.add({ ...this.signIn, finder, repeat: true });
    this.signIn = undefined;
  }

  tried(lead: Lead): void {
    const { interaction, page } = lead;
    if (interaction.marker && !lead.repeat && signsIn(interaction.control)) this.signIn = lead;
    this.families.add(interaction.control.family);
    this.pages.add(page);
  }

  /** Has a form that seems to have been refused tried once more, with more of it filled in. */
  insist(lead: Lead): void {
    if (!lead.interaction.picks) this.leads.add({ ...lead, interaction: { ...lead.interaction, picks: true } });
  }

  /** Leaves a lead, and those beside it, to their finder. */
  giveBack(lead: Lead): void {
    this.reserved.add(lead.trail);
    this.leads.add(lead);
  }

  /** Puts a lead back, behind everything else. */
  postpone(lead: Lead): void {
    this.misses.add(lead.trail);
    this.leads.add({ ...lead, missed: true });
  }

  remaining(): Lead[] {
    return [...this.leads].filter((lead) => !this.whySkipped(lead));
  }

  /** A sentence for each group of controls that is not going to be tried. */
  omissions(): string[] {
    const groups = new Map<string, { first: Lead; why: string; count: number }>();
    for (const lead of this.leads) {
      const [why, { family, option }] = [this.whySkipped(lead), lead.interaction.control];
      if (!why || option || lead.repeat) continue;
      const key = why === SKIPPED.alike ? family : why;
      const group = groups.get(key) ?? { first: lead, why, count: 0 };
      groups.set(key, { ...group, count: group.count + 1 });
    }
    return [...groups.values()].map(({ first, why, count }) => {
      const more = count > 1 ? ` and ${counted(count - 1, "other")}` : "";
      return `${targetOf(first.interaction)}${more}: not tried, ${why}.`;
    });
  }

  private whySkipped({ interaction: { control, marker }, trail, covered, suspect }: Lead): string | undefined {
    const { item, option, familySize, family, frame, href } = control;
    if (trail.length >= DEEPEST) return SKIPPED.deep;
    if (covered !== undefined && this.skipsCovered && !this.memory.owesRetry) return SKIPPED.covered;
    const isArticle = href !== undefined && !frame && familySize > 24;
    const enough = option ? 2 : (item || isArticle) && !marker && !(href && frame) ? 4 : 60;
    return this.families.of(family) >= enough && !suspect ? SKIPPED.alike : undefined;
  }

  private costOf(
    { interaction: { control, marker }, trail, page, missed, suspect, covered }: Lead,
    present: boolean,
  ): number {
    const alike = this.families.of(control.family);
    const unseen = control.href !== undefined && !this.pages.has(pageOf(control.href));
    const costs: [boolean, number][] = [
      [unseen && (control.frame || alike < 2), -8],
      [!present, 5],
      [present && control.inDialog, -4],
      [control.submits && marker !== undefined, -3],
      [control.submits && marker === undefined, 6],
      [OPENS.test(control.name), -2],
      [["choice", "select", "slider"].includes(control.kind) || control.active, 2],
      [DISMISSES.test(control.name), 9],
      [DESTROYS.test(control.name), 12],
      [WIPES.test(control.name), 20],
      [suspect, -50],
      [covered !== undefined, 50 + (covered ?? 0) * 10],
      [LEAVES.test(control.name), 200],
      [missed === true, 100],
    ];
    const familiarity = Math.min(alike, 6) * (control.frame ? 0.5 : 2) + this.pages.of(page) * 0.4;
    return costs.reduce((sum, [applies, cost]) => sum + (applies ? cost : 0), familiarity + this.misses.of(trail) * 30);
  }

  /** Letters only, so that it passes for a name, and unlike anything that an app says itself. */
  private newMarker(): string {
    const syllables = [..."bdfgklmnprstvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));
    const count = this.markers++;
    const pick = (index: number) => syllables[index % syllables.length];
    return `Robin Quil${pick(count)}${pick(Math.floor(count / syllables.length))}`;
  }
}
