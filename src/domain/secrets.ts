const SECRET_NAME = /KEY|SECRET|TOKEN|PASS|PWD|CREDENTIAL|PRIVATE|SALT|DSN|(^|_)PIN$/i;
/** A word, a number, a phrase, a host or a bare origin: "production" must not vanish from every page and file. */
const ORDINARY = /^([a-z]+|[\d.]+|.*\s.*|(https?:\/\/)?([a-z-]+\.[a-z.-]+|localhost)(:\d+)?\/?)$/i;

/** Replaces the app's secrets with their names, such as `[STRIPE_KEY]`. */
export class Mask {
  readonly #names = new Map<string, string>();
  readonly #pattern?: RegExp;

  constructor(environment: Readonly<Record<string, string>> = {}) {
    for (const [name, value] of Object.entries(environment)) {
      const isSecret = SECRET_NAME.test(name)
        ? value.length >= 4 && !/^(true|false)$/i.test(value)
        : value.length >= 8 && !ORDINARY.test(value);
      if (!isSecret) continue;
      const password = URL.canParse(value) ? new URL(value).password : "";
      const spellings = [
        value,
        JSON.stringify(value).slice(1, -1),
        encodeURIComponent(value),
        ...(password.length >= 8 ? [password] : []),
      ];
      for (const spelling of spellings) this.#names.set(spelling, `[${name}]`);
    }
    const longestFirst = this.spellings.sort((first, second) => second.length - first.length);
    const literals = longestFirst.map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    if (literals.length > 0) this.#pattern = new RegExp(literals.join("|"), "g");
  }

  /** Each secret as it might be written. */
  get spellings(): string[] {
    return [...this.#names.keys()];
  }

  text(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, (found) => this.#names.get(found) ?? "") : text;
  }

  /** Masks within strings only, so that a secret of digits cannot break a number. */
  json(json: string): string {
    if (!this.#pattern) return json;
    return JSON.stringify(JSON.parse(json), (key, value: unknown) =>
      // Pictures and signed thinking would be spoilt by a chance match.
      typeof value === "string" && key !== "signature" && !(key === "data" && /^[\w+/=]{1000,}$/.test(value))
        ? this.text(value)
        : value,
    );
  }
}
