/** Source text, as opposed to data that still has to be written as a literal. */
export class Code {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

const PLACEHOLDER = /\$\{(\w+) ?([+-] ?\d{1,6}(?:\.\d+)?)?\}/g;
const TAKEN =
  `page app test expect plus isInstalled criterion process __proto__ undefined NaN Infinity arguments eval await break case catch class const
  continue debugger default delete do else enum export extends false finally for function if implements import in
  instanceof interface let new null package private protected public return static super switch this throw true try
  typeof var void while with yield`.split(/\s+/);

/** Characters that are invisible, or that turn the text round, would make the code read otherwise than it runs. */
const escaped = (text: string): string =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`);

const unquoted = (text: string): string => escaped(text).replaceAll('\\"', '"');

export function stringLiteral(text: string): string {
  return text.includes('"') && !text.includes("'") ? `'${unquoted(text)}'` : `"${escaped(text)}"`;
}

/** The names of one function's body, and the way its data is written there. */
export class Scope {
  /** The fixtures, imports and variables that the code so far refers to. */
  readonly used = new Set<string>();
  /** A captured value's name in the check, to its variable. */
  readonly captured = new Map<string, string>();
  readonly #declared = new Set(TAKEN);

  use(name: string): string {
    this.used.add(name);
    return name;
  }

  /** A name like the one wanted, which nothing else here has. */
  declare(wanted: string): string {
    let name = wanted;
    for (let count = 2; this.#declared.has(name); count++) name = `${wanted}${count}`;
    this.#declared.add(name);
    return name;
  }

  capture(name: string): string {
    const variable = this.declare(name);
    this.captured.set(name, variable);
    return variable;
  }

  /** Arguments of a call. Those at the end that say nothing are left out. */
  list(values: unknown[]): string {
    const written = values.map((value) => this.literal(value));
    while (["undefined", "{}"].includes(written.at(-1) ?? "")) written.pop();
    return written.join(", ");
  }

  literal(value: unknown): string {
    if (value instanceof Code) return value.text;
    if (typeof value === "string") return this.#text(value);
    if (Array.isArray(value)) return `[${value.map((item) => this.literal(item)).join(", ")}]`;
    if (typeof value !== "object" || value === null) return String(value);
    const keyOf = (key: string): string =>
      key === "__proto__" ? '["__proto__"]' : /^[a-z_]\w*$/i.test(key) ? key : stringLiteral(key);
    const fields = Object.entries(value).flatMap(([key, item]) =>
      item === undefined ? [] : [`${keyOf(key)}: ${this.literal(item)}`],
    );
    return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
  }

  /** A regular expression literal, where the pattern is plain enough to stand between slashes. */
  pattern(source: string): Code | undefined {
    const isPlain = /^[ -~\p{L}\p{N}]+$/u.test(source) && !source.includes("${");
    return isPlain ? new Code(String(new RegExp(source))) : undefined;
  }

  #text(text: string): string {
    const pieces: string[] = [];
    const expressions: string[] = [];
    let end = 0;
    for (const { 0: whole, 1: name = "", 2: shift, index } of text.matchAll(PLACEHOLDER)) {
      const expression = this.#expression(name, shift === undefined ? undefined : Number(shift.replace(" ", "")));
      if (expression === undefined) continue;
      pieces.push(text.slice(end, index));
      expressions.push(expression);
      end = index + whole.length;
    }
    pieces.push(text.slice(end));
    if (expressions.length === 0) return stringLiteral(text);
    if (expressions.length === 1 && pieces.join("") === "") return expressions.join("");
    const written = pieces.map((piece, index) => {
      const expression = expressions[index];
      return unquoted(piece).replace(/`|\$\{/g, "\\$&") + (expression ? `\${${expression}}` : "");
    });
    return `\`${written.join("")}\``;
  }

  #expression(name: string, shift: number | undefined): string | undefined {
    const variable = this.captured.get(name);
    const known = variable ? this.use(variable) : name === "unique" ? `${this.use("app")}.unique` : undefined;
    if (known) return shift === undefined ? known : `${this.use("plus")}(${known}, ${shift})`;
    return name === "today" ? `${this.use("app")}.today(${shift || ""})` : undefined;
  }
}
