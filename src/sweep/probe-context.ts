import type { SweepFinding } from "../domain/qa/sweep-finding.ts";
import type { Findings } from "./findings.ts";
import { directions, pathOf, type Trail, targetOf } from "./trail.ts";
import type { Visitor } from "./visitor.ts";

/** Where a probe stands: in the visitor's tab, at the end of a trail. */
export class ProbeContext {
  constructor(
    readonly visitor: Visitor,
    readonly report: Findings,
    readonly trail: Trail,
  ) {}

  /** The last control that was used, or else the page. */
  get target(): string {
    const interaction = this.trail.at(-1);
    return interaction ? targetOf(interaction) : this.path;
  }

  get path(): string {
    return pathOf(this.visitor.inApp ? this.visitor.page.url() : this.visitor.app.url);
  }

  /** Records a finding. Its detail is the way here, followed by `seen`. */
  found(
    finding: Pick<SweepFinding, "kind" | "severity" | "alsoAt"> & {
      seen: string;
      target?: string;
      identity?: string | string[];
    },
  ): void {
    const { kind, severity, seen, target = this.target, alsoAt, identity } = finding;
    const detail = `${directions(this.visitor.app.url, this.trail)} ${seen}`;
    this.report.add({ kind, severity, target, detail, alsoAt }, identity);
    if (kind !== "accessibility") this.report.memory.blame(this.trail);
  }

  /** Notes that something would have been a finding, had the page got what it asked of another site. */
  excuse(what: string, url: string): void {
    this.report.doubt(`${what}, perhaps only because ${new URL(url).host} could not be reached.`, this.target);
  }
}
