// Reasons and refusals are written for a terminal, and old ones are stored. A page has buttons and fields instead.

const REWORDINGS: [RegExp, string][] = [
  [/Raise it with `whetstone resume --budget USD`/, "Resume with a higher cap"],
  [/Set a (?:new|later) one with `whetstone resume --until TIME`/, "Resume with a later one, or with none"],
  [/It was stopped by `whetstone stop`/, "You stopped it"],
  [/`whetstone waive` sets aside/, "You can waive"],
  [/`whetstone restore (\d+)` brings it in/, "you can restore iteration $1"],
  [/(The spec is ready for you to read and edit): .*/, "$1."],
];

const FIELDS: Record<string, string> = { "--until": "Stop by", "--dir": "Folder", "--rounds": "Most rounds" };

const reworded = (text: string): string =>
  REWORDINGS.reduce((plain, [pattern, words]) => plain.replace(pattern, words), text);

/** A run's reason as a headline, and the rest of it from the first sentence that only a terminal can act on. */
export function headlineOf(reason: string): { headline: string; advice: string } {
  const sentences = reworded(reason).split(/(?<=\.\s)|(?<=\n)/);
  const first = sentences.findIndex((sentence, index) => index > 0 && /`|\s--[a-z]/.test(sentence));
  const cut = first < 0 ? sentences.length : first;
  return {
    headline: sentences.slice(0, cut).join("").replaceAll("`", "").trim(),
    advice: sentences.slice(cut).join(""),
  };
}

/** A refusal that names the form's fields in place of flags. */
export const refusalInForm = (message: string): string =>
  reworded(message).replace(/(?<![\w`-])--[a-z]+\b(?!-)/g, (flag) => (FIELDS[flag] ? `“${FIELDS[flag]}”` : flag));
