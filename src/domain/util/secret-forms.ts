/** Fewer characters of base64 would turn up by chance in a lock file or an inlined picture. */
const SHORTEST_ENCODED = 7;
/** Each is a branch of a pattern, and the engine refuses one with thousands. */
const MOST_ESCAPABLE = 600;
const LONGEST_PATTERN = 10_000;

const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };
/** White space as it is folded, indented, escaped, or continued on the next line by `util.inspect`. */
const SPACE = String.raw`(?:\s|\\{1,8}[nrt]|%(?:25)?(?:20|0[9aAdD])|\+|&#(?:10|13|xA);|<br ?/?>|\\{0,8}['"\x60](?= \+)|(?<=\s)\\{0,8}['"\x60]){1,80}`;
const BACKSLASHES = String.raw`(?:\\|%(?:25)?5[cC]){1,64}`;

export const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

const utf8 = (text: string): number[] => [...new TextEncoder().encode(text)];
const latin1 = (bytes: number[]): string => bytes.map((byte) => String.fromCharCode(byte)).join("");
const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, "0");
const hexPattern = (code: number, digits: number): string =>
  hex(code, digits).replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** A value in hex, and in both alphabets of base64 at each of the three places where it can start in a longer text. */
export function encodingsOf(value: string): string[] {
  const bytes = utf8(value);
  const inside = [0, 1, 2].map((before) =>
    // The characters at either end also hold bits of the neighbours.
    btoa("\0".repeat(before) + latin1(bytes)).slice(
      Math.ceil((before * 4) / 3),
      Math.floor(((before + bytes.length) * 4) / 3),
    ),
  );
  const base64 = [btoa(latin1(bytes)), ...inside];
  const forUrls = base64.map((form) => form.replaceAll("+", "-").replaceAll("/", "_"));
  const forms = new Set([...base64, ...forUrls, bytes.map((byte) => hex(byte, 2)).join("")]);
  return [...forms].filter((form) => form.length >= SHORTEST_ENCODED);
}

/**
 * A pattern for a value however each of its characters is escaped: in JSON, a URL, HTML or a language's own quoting,
 * once or several times over. Encoders disagree on which characters need it, so a list of spellings would miss some.
 */
export function escapedPattern(value: string): string | undefined {
  const pieces = value.match(/\w+|\s+|\\+|./gsu) ?? [];
  if (pieces.length > 2 * MOST_ESCAPABLE || value.length > LONGEST_PATTERN) return undefined;
  return pieces
    .map((piece) => {
      if (/^\w/.test(piece)) return piece;
      if (/^[ \t\r\n]+$/.test(piece)) return SPACE;
      return piece.startsWith("\\") ? BACKSLASHES : [...piece].map(characterPattern).join("");
    })
    .join("");
}

function characterPattern(character: string): string {
  const [code, bytes] = [character.codePointAt(0) ?? 0, utf8(character)];
  const escapes = (mark: string, codes: number[], digits: number): string =>
    codes.map((each) => mark + hexPattern(each, digits)).join("");
  const units = character.split("").map((unit) => unit.charCodeAt(0));
  const spellings = [
    String.raw`\\{0,15}${literal(character)}`,
    // Files are read a byte to a character, so that those that are not text come back whole.
    literal(latin1(bytes)),
    escapes("%(?:25)?", bytes, 2),
    escapes(String.raw`\\{1,8}u`, units, 4),
    escapes(String.raw`\\{1,8}x`, bytes, 2),
    ...(code > 0x7f && code <= 0xff ? [escapes(String.raw`\\{1,8}x`, [code], 2)] : []),
    `&(?:#0{0,3}${code}|#x0{0,3}${hexPattern(code, 1)}${ENTITIES[character] ? `|${ENTITIES[character]}` : ""});`,
  ];
  // An ASCII character is its own byte, and two branches for one text would double the work of each near miss.
  return `(?:${spellings.filter((_, index) => index !== 1 || code > 0x7f).join("|")})`;
}

/** A number or a short word is no secret where it is only a part of a longer one, such as a hash. */
export function standingAlone(value: string, pattern: string): string {
  const isNumber = /^\d+$/.test(value);
  if (!isNumber && (value.length >= 8 || /\W/.test(value))) return pattern;
  const neighbour = isNumber && value.length >= 8 ? String.raw`\d` : String.raw`[A-Za-z\d]`;
  const afterEscape = String.raw`(?<=(?:\\[nrt]|%[\dA-Fa-f]{2}|\[\d{1,3}m)${pattern})`;
  return String.raw`${pattern}(?!${neighbour})(?:(?<!(?:${neighbour}|\d\.)${pattern})|${afterEscape})`;
}

/** A pattern for a value where it follows its own name, as in a dump of the environment, or is a URL's password. */
export function besideName(name: string, pattern: string): string {
  const quote = String.raw`\\{0,7}["']?`;
  const named = String.raw`(?<=${literal(name)}${quote}\s{0,3}(?:=>?|:)\s{0,3}${quote}${pattern})`;
  return String.raw`${pattern}(?!\w)(?:${named}|(?=@)(?<=:${pattern}))`;
}
