import { clip } from "../browser/failure.ts";
import type { SweepFinding } from "../domain/qa/sweep-finding.ts";

/** Collects what the probes find, each defect once however many pages show it. */
export class Findings {
  private readonly found: SweepFinding[] = [];
  private readonly seen = new Set<string>();
  private readonly left = new Map<string, string>();
  private readonly doubts = new Set<string>();

  /** `identity` is what two sightings of one defect have in common. Of several, any one is enough. */
  add(finding: SweepFinding, identity: string | string[] = finding.target): void {
    const keys = [identity].flat().map((one) => `${finding.kind} ${one}`);
    if (keys.some((key) => this.seen.has(key))) return;
    for (const key of keys) this.seen.add(key);
    this.found.push({ ...finding, target: clip(finding.target, 300), detail: clip(finding.detail, 2000) });
  }

  identities(kind: SweepFinding["kind"]): string[] {
    return [...this.seen].filter((key) => key.startsWith(`${kind} `)).map((key) => key.slice(kind.length + 1));
  }

  /** Notes something that the sweep could not judge, and why. */
  doubt(sentence: string): void {
    this.doubts.add(clip(sentence, 600));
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
    return this.found.toSorted((a, b) => rank(a) - rank(b));
  }

  get unverified(): string[] {
    return [...this.doubts];
  }
}
