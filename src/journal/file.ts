import { join } from "node:path";

export const journalFile = (runDir: string): string => join(runDir, "journal.jsonl");
