import { randomInt } from "node:crypto";

const DAY_MS = 86_400_000;

/** What `${name}` stands for in a step: `unique`, `today`, or a captured value, each with an optional `+N` or `-N`. */
export class Variables {
  skippedMs = 0;
  // Letters only, so that it passes for a name as well as for part of an address.
  readonly #known = new Map([["unique", String.fromCharCode(...Array.from({ length: 8 }, () => randomInt(97, 123)))]]);

  set(name: string, value: string): void {
    this.#known.set(name, value);
  }

  /** A copy with every known name filled in. Any other `${…}` is ordinary text. */
  fill<T>(value: T): T {
    if (typeof value === "string") return this.#fillText(value) as T;
    if (Array.isArray(value)) return value.map((item) => this.fill(item)) as T;
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.fill(item)])) as T;
  }

  #fillText(text: string): string {
    return text.replace(/\$\{(\w+) ?([+-] ?\d{1,6}(?:\.\d+)?)?\}/g, (whole, name: string, shift?: string) => {
      const change = Number(shift?.replace(" ", "") ?? 0);
      const known = this.#known.get(name);
      if (known !== undefined) return shift ? String(Number((numberIn(known) + change).toFixed(6))) : known;
      if (name !== "today") return whole;
      return new Date(Date.now() + this.skippedMs + change * DAY_MS).toISOString().slice(0, 10);
    });
  }
}

/** The first number in a text such as "Total: -$1,200.50", or NaN. */
export function numberIn(value: unknown): number {
  if (typeof value === "number") return value;
  const [, sign, digits] = /((?<!\w)[-−]\p{Sc}?)?(\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)/u.exec(String(value)) ?? [];
  return digits ? Number(digits.replaceAll(",", "")) * (sign ? -1 : 1) : Number.NaN;
}
