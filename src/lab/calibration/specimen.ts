import type { Dimension } from "../../domain/qa/rubric.ts";

export interface Answer {
  criterion: string;
  /** Left out where nobody knows: the criterion is then tested and not counted. */
  passes?: boolean;
  /** Why it fails, or why it passes against appearances. */
  reason?: string;
  /** Results are also given for each of these, such as "canvas" or "subtle". */
  groups?: string[];
}

/** An app with known answers. The evaluator is shown its files, `title`, `about` and criteria, and nothing else. */
export interface Specimen {
  name: string;
  /** Specimens that share code, such as twins. Tuning never learns from one and is measured on another. */
  family: string;
  title: string;
  about?: string;
  answers: Answer[];
  /** The answers cover the whole app, so where none fails it has no known bug. */
  isWhole?: boolean;
  scores?: Partial<Record<Dimension, number>>;
  /** Writes the app into an empty folder. */
  layOut(folder: string): Promise<void>;
}

export interface Dataset {
  name: string;
  specimens: Specimen[];
  /** What a reader of the results must know, such as who gave the answers. */
  notes: string[];
  /** Its apps are not the user's own, so they get none of the user's secrets. */
  isForeign?: boolean;
}
