// What a criterion's English words say beyond doubt. A false match would leave a working feature unprovable, while a
// miss is left to the marks and to the evaluator who reads the proofs, so each pattern errs towards missing.
import type { Promised } from "./spec.ts";

const anyOf = (...patterns: string[]): RegExp => new RegExp(`\\b(?:${patterns.join("|")})\\b`, "i");
const words = (most: number): string => `(?:[\\w'’-]+ ){0,${most}}?`;

const QUOTED = /"[^"]*"|“[^”]*”|`[^`]*`/g;
const CLAUSE_END = /[.;:!?](?:\s|$)|,? \b(?:but|so that|unless)\b|, and\b|\n/i;
const DENIAL = /\b(?:no|not|never|nothing|nobody|none|neither|cannot|without|instead of|rather than)\b|n['’]t\b/i;
/** From here on, a clause speaks of what is on offer or what is said, and not of what happens. */
const MENTION =
  /\b(?:says?|saying|explains?|explaining|states|stating|tells?|told|warns?|asks? (?:whether|if)|offers?|(?:button|link|option|control|setting|checkbox|switch)s? (?:to|for)|whether|how (?:to|many|often))\b.*/i;

/** The text's clauses, without the labels that it quotes or what it only mentions. */
function clausesOf(text: string): string[] {
  return text
    .replace(QUOTED, "X")
    .split(CLAUSE_END)
    .map((clause) => clause.replace(/\s+/g, " ").replace(MENTION, "").trim());
}

/** A denial counts up to two words after the match, as in "another user sees nothing". */
function asserts(text: string, pattern: RegExp): boolean {
  return clausesOf(text).some((clause) => {
    const match = pattern.exec(clause);
    if (!match) return false;
    const end = match.index + match[0].length;
    const following = /^(?: (?!and\b|without\b)\S+){0,2}/.exec(clause.slice(end))?.[0];
    return !DENIAL.test(`${clause.slice(0, end)}${following}`);
  });
}

const KEPT = "(?:saved|stored|kept|persisted|saves|stores|keeps|persists?)";
const MAIL =
  "e-?mails?(?! (?:address|field|input|box|template|setting|preference|list|column|error|format|validation|is enabled|from the (?:profile|account|form))\\w*)";
const FORMAT = "(?:csv|tsv|pdf|json|markdown|png|jpe?g|svg|zip|xlsx|excel|docx|ics|wav|mp3|midi|gif|file)";
const NOISE = "(?:sound|tone|chime|beep|bell|jingle|melody)s?";
const OTHERS =
  "(?:(?:another|a second|a different|the other|other|every other) (?:user|member|player|visitor|person|people|participant|teammate|colleague)s?|(?:a )?(?:teammate|colleague)s?|(?:every|some)one else)";

const SIGNS: [Promised, RegExp][] = [
  [
    "stored-on-server",
    anyOf(
      `${KEPT} ${words(4)}(?:(?:on|to|in) (?:the|a) (?:server|backend|database|cloud)|server-side)`,
      `${KEPT} ${words(3)}for (?:the (?:whole )?team|everyone|all users)`,
    ),
  ],
  [
    "mailed",
    anyOf(
      `(?:sends?|receives?|gets?) (?:(?!(?:to|their|his|her|its|with|from|by|and)\\b)[\\w'’-]+ ){0,4}${MAIL}`,
      `${MAIL} ${words(3)}(?:(?:is|are|gets?) (?:sent|delivered)|arrives?|goes out)`,
      `(?:is|are|gets?) (?:e-?)?mailed`,
      `e-?mails (?:the|an?|them|him|her|each|every)`,
      `(?:sent|sends?|receives?|gets?|notified|arrives?) ${words(4)}(?:by|via) e-?mail`,
      `(?:is|are) sent to (?:their|his|her|the \\w+['’]s) (?:e-?mail|inbox)`,
    ),
  ],
  [
    "downloaded",
    anyOf(
      `(?<!\\b(?:an?|the|was|were|previously) )export(?:s|ed)? (?!(?:button|link|menu|dialog|option))${words(4)}(?:as|to) (?:an? )?${FORMAT}`,
      `exports (?:an?|the) ${words(1)}${FORMAT}`,
      `downloads (?:an?|the|it|them|as|their|all)`,
      `(?:exporting|export|X) (?:and )?(?:gives|gets|produces|saves) (?:an?|the) ${words(1)}${FORMAT}`,
      `saved as (?:an? )?(?:csv|pdf|png)`,
      `can export .{0,80}\\b${FORMAT}`,
      `can download`,
      `(?:is|are|be) downloaded`,
    ),
  ],
  [
    "heard",
    anyOf(
      `(?:plays|sounds|emits) (?:an?|the|its) ${words(2)}${NOISE}`,
      `${NOISE} (?:plays|sounds|rings|is played)`,
      `(?:is|are|be) audible|can be heard|(?:${NOISE}|note|music|click) ${words(2)}(?:is|are) heard`,
      `(?:hears|can hear) (?!(?:back|from|about|of)\\b)\\w+`,
    ),
  ],
  [
    "seen-by-another",
    anyOf(
      `${OTHERS} (?:(?:can|then|also|now|immediately|instantly) )*sees?(?! only)`,
      `shared with the (?:whole )?team|(?:seen by|visible to|(?:appears?|shows? up) ${words(3)}(?:for|to)) ${OTHERS}`,
    ),
  ],
];

export function promisesIn(text: string): Promised[] {
  return SIGNS.flatMap(([promised, sign]) => (asserts(text, sign) ? [promised] : []));
}

const LASTS = anyOf(
  `(?:still|there|kept|remains?|stays?|persists?|remembered) ${words(4)}(?:after|across) ${words(3)}restart(?:s|ed|ing)?`,
  `(?:survives?|outlasts?) ${words(3)}restarts?`,
  `after ${words(3)}restart(?:s|ed|ing)?,? ${words(5)}(?:still|remains?)`,
);
/** A game or a timer has a restart of its own. */
const OWN_RESTART = anyOf("game", "level", "round", "timer", "quiz", "match", "score");

export const saysDataLasts = (text: string): boolean => asserts(text, LASTS) && !OWN_RESTART.test(text);

const IN_BROWSER = anyOf(
  "(?:local|session) ?storage",
  "indexed ?db",
  `(?:${KEPT}|lives?|stays?|remembered) ${words(4)}(?:locally|client-side|(?:in|on|by) ${words(2)}(?:browser|device))`,
);
const NO_SERVER = anyOf("(?:no|without an?) (?:server|back-?end)");

export const keepsInBrowser = (text: string): boolean => asserts(text, IN_BROWSER) || NO_SERVER.test(text);

const ON_DEVICE = anyOf("(?:reload|refresh)\\w*", "(?:high|best) scores?", "theme", "dark mode", "drafts?");

/** It asks no more than the browser's own storage could rightly give. */
export const staysOnDevice = (text: string): boolean => ON_DEVICE.test(text) && !/\brestart/i.test(text);

const OPINION = anyOf(
  "looks?|feels?|reads|seems?|style[ds]?|tone of|wording|layout|design(?:ed)?",
  "pleasant|friendly|polite|clear(?:ly)?|crisp|readable|legible|natural|helpful|sensible|fitting|gentle|soft|warm|well",
);

export const takesAnOpinion = (text: string): boolean => OPINION.test(text);

const VERBS = [
  "add archive assign book buy cancel choose clear click complete create delete drag draw edit enter export filter",
  "import invite log mark move pay pick post press remove rename reorder reply save search select send share sign",
  "sort submit swipe tap tick toggle type undo upload vote",
].flatMap((line) => line.split(" "));
const stem = (verb: string): string =>
  `${verb.replace(/e$/, "")}${/[^aeiou][aeiou][gpt]$|l$/.test(verb) ? `${verb.at(-1)}?` : ""}`;
const BARE = `(?:${VERBS.join("|")})`;
const DOES = `(?:${BARE}e?s|replies)`;
const DOING = `(?:${VERBS.map(stem).join("|")})ing`;
const OBJECT = "(?:an?|the|it|them|their|his|her|one|two|in|out|up|X)";
const PERSON = "(?:[a-z]+(?:er|or|ant|ent|ist)|admin|guest|person|someone|anyone|he|she)";

const ACTS = anyOf(
  `(?:^|(?:when|after|once|if) )(?:(?:an?|the|any|each) )?${words(1)}(?<!\\b(?:the|of|all) )(?!(?:head|foot|bann|filt)er)${PERSON} ${DOES} (?!(?:is|are|of|and|appear|show)\\b)\\w+`,
  `(?:can|${PERSON}s|people|I|you|we|they) (?:${BARE} ${OBJECT}|(?<=can )${BARE})`,
  `^${BARE} ${OBJECT}`,
  `(?:^|(?:by|after|on|when) )${DOING} (?:${OBJECT}|\\w+s ${OBJECT})`,
  "(?:clicking|tapping|pressing|dragging|typing|submitting)",
  "(?:is|are|when|once) (?:clicked|tapped|pressed|dragged|submitted)",
);

export const showsAnAction = (text: string): boolean => clausesOf(text).some((clause) => ACTS.test(clause));
