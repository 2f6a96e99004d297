import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { summaryOf } from "../../domain/state/status.ts";
import {
  applyToDetailedHistory,
  beginDetailedHistory,
  type DetailedHistory,
  snapshotInWorkspace,
  snapshotsOf,
} from "../../domain/views/detailed-history.ts";
import { evidenceOf, proofsOf } from "../../domain/views/proof-view.ts";
import { viewOf } from "../../domain/views/run-view.ts";
import type { Details, Entry, FindingEvidence, Listed, Proof, RunContents } from "../../domain/views/types.ts";
import { isLocked } from "../../journal/lock.ts";
import { JournalReader } from "../../journal/read.ts";
import { transcriptsFolder } from "../../journal/run-folder.ts";
import { exchangeOf } from "../../roles/exchange.ts";
import { documentsOf } from "./documents.ts";
import { filesIn } from "./run-files.ts";
import { entriesOf } from "./transcripts.ts";

/** A run's folder, as the dashboard and the report read it. It writes nothing. */
export class RunRecord {
  readonly runDir: string;
  readonly detailed: DetailedHistory;
  readonly #journal: JournalReader<DetailedHistory>;
  #isAlive: boolean;

  constructor(runDir: string) {
    this.runDir = runDir;
    // The lock comes first: a run that ends in between is then seen to have ended, not to have died.
    this.#isAlive = isLocked(runDir);
    this.#journal = new JournalReader(runDir, { begin: beginDetailedHistory, apply: applyToDetailedHistory });
    this.detailed = this.#journal.state;
  }

  /** Takes in what the run has recorded since, and returns a text that changes when `contents` would. */
  refresh(): string {
    this.#isAlive = isLocked(this.runDir);
    this.#journal.catchUp();
    const said = this.#transcripts().reduce((sum, { size }) => sum + size, 0);
    return `${this.#journal.wholeBytes}-${said}-${this.#isAlive}`;
  }

  contents(): RunContents {
    return {
      ...viewOf(this.detailed, summaryOf(this.detailed.history, this.#isAlive)),
      documents: documentsOf(this.runDir, this.detailed).map(({ name, size }) => ({ name, size })),
      transcripts: this.#transcripts(),
      awaitsReview: this.planFile() !== undefined,
    };
  }

  /** The file of the spec, while the run waits for the user to read it. */
  planFile(): string | undefined {
    const { planFile } = exchangeOf(this.runDir);
    const { settings, steps } = this.detailed.history;
    return settings.reviewPlan && !this.#isAlive && !steps.has("plan") && existsSync(planFile) ? planFile : undefined;
  }

  proofs(criteria: string[]): Proof[][] {
    const [snapshots, current] = [snapshotsOf(this.detailed), snapshotInWorkspace(this.detailed)];
    return criteria.map((id) => proofsOf(id, snapshots, current));
  }

  finding(id: string): FindingEvidence | undefined {
    const { ledger } = this.detailed.history;
    const finding = ledger.findings.get(id);
    return finding && evidenceOf(finding, snapshotsOf(this.detailed), ledger);
  }

  document(wanted: string): Details["document"] | undefined {
    return documentsOf(this.runDir, this.detailed)
      .find(({ name }) => name === wanted)
      ?.read();
  }

  transcript(wanted: string): Entry[] | undefined {
    if (!this.#transcripts().some(({ name }) => name === wanted)) return undefined;
    return entriesOf(readFileSync(join(transcriptsFolder(this.runDir), `${wanted}.jsonl`), "utf8"));
  }

  #transcripts(): Listed[] {
    const files = filesIn(transcriptsFolder(this.runDir), ".jsonl");
    return files.map(({ name, size }) => ({ name: name.replace(/\.jsonl$/, ""), size }));
  }
}
