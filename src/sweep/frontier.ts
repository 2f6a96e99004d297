import { signsIn } from "./accounts.ts";
import type { Control } from "./injected/controls.ts";
import type { Interaction, Trail } from "./trail.ts";

/** A move that is still to be made, and the way to it. */
export interface Lead {
  interaction: Interaction;
  trail: Trail;
  page: string;
  /** The sweep failed to get back to it once. */
  missed?: boolean;
  /** It was followed before, so nothing is lost if it cannot be reached now. */
  repeat?: boolean;
}

const LEAVES = /\b(log|sign)[ -]?(out|off)\b|\b(delete|close) (my )?account\b/i;
const DESTROYS = /\b(delete|remove|clear|reset|archive|discard|trash\d?)\b/i;
const DISMISSES = /^(cancel|close|dismiss|back|x icon|[×✕x])$|^back\b/i;
const OPENS = /\b(new|add|create|edit|book|reserve|start|next|continue|checkout|confirm|save|plus|pencil)\b/i;
/** How many moves deep the sweep goes. Beyond this an app is usually making new controls as fast as they are used. */
const DEEPEST = 12;

/** An address with its ids taken out, so that a thousand product pages count as one. */
export function pageOf(url: string): string {
  const { pathname, hash } = new URL(url);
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
  private markers = 0;
  private signIn: Lead | undefined;

  /** Notes the controls that a trail has led to. */
  add(controls: Control[], url: string, trail: Trail): void {
    if (trail.length >= DEEPEST) return;
    const page = pageOf(url);
    for (const control of controls) {
      const id = `${control.key} ${control.disabled}`;
      if (this.known.has(id)) continue;
      this.known.add(id);
      const fills = control.submits || control.kind === "field" || control.kind === "select";
      if (fills) this.leads.add({ interaction: { control, url, marker: this.newMarker() }, trail, page });
      if (!fills || (control.submits && !control.disabled))
        this.leads.add({ interaction: { control, url }, trail, page });
    }
  }

  /** Makes links to pages that were never reached worth following again, as they are after signing in. */
  retryLinks(controls: Control[], reached: ReadonlySet<string>): void {
    const waiting = new Set([...this.leads].map(({ interaction }) => interaction.control.key));
    for (const { key, href } of controls) {
      if (href && !reached.has(pageOf(href)) && !waiting.has(key)) this.known.delete(`${key} false`);
    }
  }

  /** Removes and returns the best lead, given the controls that are on the screen. */
  take(present: Control[]): Lead | undefined {
    const here = new Set(present.map(({ key }) => key));
    let best: { lead: Lead; cost: number } | undefined;
    for (const lead of this.remaining()) {
      const cost = this.costOf(lead, here.has(lead.interaction.control.key));
      if (!best || cost < best.cost) best = { lead, cost };
    }
    if (best) this.leads.delete(best.lead);
    return best?.lead;
  }

  /** Has the sign-in form tried again, now that there is an account for it. */
  retrySignIn(): void {
    if (this.signIn) this.leads.add({ ...this.signIn, repeat: true });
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

  /** Puts a lead back, behind everything else. */
  postpone(lead: Lead): void {
    this.misses.add(lead.trail);
    this.leads.add({ ...lead, missed: true });
  }

  remaining(): Lead[] {
    return [...this.leads].filter(({ interaction: { control, marker } }) => {
      const { item, familySize, family, frame, href } = control;
      const enough = item ? 2 : familySize > 24 && !frame ? 4 : 24;
      return this.families.of(family) < (marker || (href && frame) ? 40 : enough);
    });
  }

  private costOf({ interaction: { control, marker }, trail, page, missed }: Lead, present: boolean): number {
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
