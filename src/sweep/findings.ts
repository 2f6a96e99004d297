import { clip } from "../browser/failure.ts";
import type { SweepFinding } from "../domain/qa/sweep-finding.ts";
import { someOf } from "../domain/util/text.ts";
import type { Memory } from "./memory.ts";

const MOST_SIGHTINGS = 50;

/** Collects what the probes find, each defect once however many pages show it. */
export class Findings {
  /** Whether nothing is known to have been left out. */
  complete = true;
  /** The requests whose refusal a page has shown. Its words may still be there the next time, and so not be new. */
  readonly shownRefusals = new Set<string>();
  private readonly found = new Map<string, SweepFinding>();
  private readonly left = new Map<string, string>();
  private readonly doubts = new Map<string, Set<string>>();

  constructor(readonly memory: Memory) {}

  /**
   * `identity` is what two sightings of one defect have in common. Of several, any one is enough. The first sighting
   * describes the defect, unless a later one shows it to be an error.
   */
  add(finding: SweepFinding, identity: string | string[] = finding.target): void {
    const keys = [identity].flat().map((one) => `${finding.kind} ${one}`);
    const sighting = { ...finding, target: clip(finding.target, 300), detail: clip(finding.detail, 2000) };
    const kept = keys.map((key) => this.found.get(key)).find(Boolean) ?? sighting;
    const places = new Set([kept, sighting].flatMap(({ target, alsoAt = [] }) => [target, ...alsoAt]));
    if (kept.severity === "warning" && sighting.severity === "error") Object.assign(kept, sighting);
    places.delete(kept.target);
    if (places.size > 0) kept.alsoAt = [...places].slice(0, MOST_SIGHTINGS);
    else delete kept.alsoAt;
    for (const key of keys) if (!this.found.has(key)) this.found.set(key, kept);
  }

  identities(kind: SweepFinding["kind"]): string[] {
    return [...this.found.keys()].filter((key) => key.startsWith(`${kind} `)).map((key) => key.slice(kind.length + 1));
  }

  /** Notes a part of the app that was not tried, and why. */
  omit(sentence: string, place?: string): void {
    this.complete = false;
    this.doubt(sentence, place);
  }

  /** Notes something that the sweep could not judge, and why. What holds at several places is said once. */
  doubt(sentence: string, place?: string): void {
    const places = this.doubts.get(sentence) ?? new Set();
    this.doubts.set(sentence, place ? places.add(clip(place, 300)) : places);
  }

  /** Notes what a read-only app was spared. Of those with one identity, the first is kept. */
  leaveAlone(sentence: string, identity = sentence): void {
    if (!this.left.has(identity)) this.left.set(identity, clip(sentence, 600));
  }

  get leftAlone(): string[] {
    return [...new Set(this.left.values())];
  }

  /** Errors before warnings, and crashes first among each. */
  get findings(): SweepFinding[] {
    const rank = ({ kind, severity }: SweepFinding) => (severity === "error" ? 0 : 2) + (kind === "crash" ? 0 : 1);
    return [...new Set(this.found.values())].sort((a, b) => rank(a) - rank(b));
  }

  get unverified(): string[] {
    return [...this.doubts].map(([sentence, [first, ...others]]) => {
      const also = others.length > 0 ? ` Also at ${someOf(others, 3)}.` : "";
      return clip(first ? `${first}: ${sentence}` : sentence, 600) + also;
    });
  }
}
