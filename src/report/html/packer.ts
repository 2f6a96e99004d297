import { gzipSync } from "node:zlib";
import { wholeCharacters } from "../../domain/util/text.ts";
import type { Details, Entry } from "../../domain/views/types.ts";
import { type Redact, redactedJson } from "../redact.ts";

/** The most that each kind of detail may take. Pictures get all that is left. */
const ROOM = {
  criterion: 4_000_000,
  finding: 1_000_000,
  document: 1_000_000,
  transcript: 4_000_000,
  changes: 500_000,
  file: 2_000_000,
};
const NOUNS = {
  criterion: "criteria's checks",
  finding: "findings' evidence",
  document: "documents",
  transcript: "transcripts",
  changes: "lists of changes",
  file: "versions of files",
};
const LONGEST_TEXTS = [Number.POSITIVE_INFINITY, 4000, 500];

/** A spec under review can be edited only in the dashboard. */
type Packed = Exclude<keyof Details, "plan">;
type Items<Kind extends Packed> = (readonly [id: string, detail: Details[Kind] | undefined])[];

/** Puts each detail in an element of its own, compressed, so that the page reads only what is looked at. */
export class Packer {
  readonly elements: string[] = [];
  readonly leftOut: string[] = [];
  readonly redact: Redact;

  constructor(redact: Redact) {
    this.redact = redact;
  }

  add<Kind extends Packed>(kind: Kind, items: Items<Kind>): void {
    this.#keep(kind, this.#pack(kind, items, this.redact));
  }

  /** Shortening every long answer loses less than dropping whole conversations. */
  addTranscripts(transcripts: (readonly [string, Entry[]])[]): void {
    for (const longest of LONGEST_TEXTS) {
      const elements = this.#pack("transcript", transcripts, (text) => cut(this.redact(text), longest));
      if (elements.join("").length > ROOM.transcript && longest !== LONGEST_TEXTS.at(-1)) continue;
      if (Number.isFinite(longest)) this.leftOut.push(`Texts in transcripts are cut to ${longest} characters.`);
      this.#keep("transcript", elements);
      return;
    }
  }

  #pack<Kind extends Packed>(kind: Kind, items: Items<Kind>, edit: Redact): string[] {
    return items.map(([id, detail]) => {
      const packed = gzipSync(redactedJson(detail ?? null, edit)).toString("base64");
      return `<script type="text/plain" id="${kind}/${encodeURIComponent(id)}">${packed}</script>`;
    });
  }

  #keep(kind: Packed, elements: string[]): void {
    let room = ROOM[kind];
    let kept = 0;
    for (const element of elements) {
      if (element.length > room) continue;
      room -= element.length;
      kept += 1;
      this.elements.push(element);
    }
    if (kept < elements.length)
      this.leftOut.push(`Of ${elements.length} ${NOUNS[kind]}, ${elements.length - kept} did not fit.`);
  }
}

function cut(text: string, longest: number): string {
  return text.length > longest
    ? `${wholeCharacters(text.slice(0, longest))}… (${text.length - longest} more characters)`
    : text;
}
