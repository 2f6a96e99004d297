const SECRET_NAME = /KEY|SECRET|TOKEN|PASS|PWD|CREDENTIAL|PRIVATE|SALT|DSN/i;
/** A word, a number, a phrase, a host or a bare origin: "production" must not vanish from every page and file. */
const ORDINARY = /^([a-z]+|[\d.]+|.*\s.*|(https?:\/\/)?([a-z-]+\.[a-z.-]+|localhost)(:\d+)?\/?)$/i;
const RANDOM_RUN = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{12}/i;
/** Fields that give a request or an event its shape, and hold nobody's words. */
const STRUCTURE = /^(type|model|role|id|key|checkpoint|signature|session|tool_use_id)$/;

/** Whether a value could turn up in source code only as a leak. */
function isSurelySecret(name: string, value: string): boolean {
  if (SECRET_NAME.test(name)) return value.length >= (ORDINARY.test(value) ? 12 : 6);
  return RANDOM_RUN.test(value) || (URL.canParse(value) && new URL(value).password !== "");
}

function mayBeSecret(name: string, value: string): boolean {
  return isSurelySecret(name, value) || (value.length >= 8 && !ORDINARY.test(value) && !/MODEL$/i.test(name));
}

/** The tokens in a URL's query or fragment, as the URL spells them, under names for a `Mask`. */
export function tokensInUrl(url: string): Record<string, string> {
  const tokens = [...url.matchAll(/[?&#]([\w.-]+)=([^&#]{16,})/g)]
    .filter(([, name = ""]) => SECRET_NAME.test(name) || /^(auth|jwt|sig|signature)$/i.test(name))
    .map(([, name, value]) => [`URL_TOKEN_${name}`, value]);
  return Object.fromEntries(tokens);
}

/** Replaces the app's secrets with their names, such as `[STRIPE_KEY]`. */
export class Mask {
  readonly #environment: Readonly<Record<string, string>>;
  readonly #names = new Map<string, string>();
  readonly #pattern?: RegExp;

  constructor(environment: Readonly<Record<string, string>> = {}, isSecret = mayBeSecret) {
    this.#environment = environment;
    for (const [name, value] of Object.entries(environment).filter((entry) => isSecret(...entry))) {
      const password = URL.canParse(value) ? new URL(value).password : "";
      const spellings = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
      if (isSurelySecret("PASSWORD", password)) spellings.push(password);
      for (const spelling of spellings) this.#names.set(spelling, `[${name}]`);
    }
    const longestFirst = [...this.#names.keys()].sort((first, second) => second.length - first.length);
    const literals = longestFirst.map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    if (literals.length > 0) this.#pattern = new RegExp(literals.join("|"), "g");
  }

  get isEmpty(): boolean {
    return !this.#pattern;
  }

  /** Matches a text that holds a secret. */
  get pattern(): RegExp | undefined {
    return this.#pattern && new RegExp(this.#pattern.source);
  }

  /** A narrower mask for files, where a setting such as `eu-west-1` may rightly stand in the code. */
  forCode(): Mask {
    return new Mask(this.#environment, isSurelySecret);
  }

  text(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, (found) => this.#names.get(found) ?? "") : text;
  }

  /** Masks within strings only, so that a secret of digits cannot break a number. */
  json(json: string): string {
    if (!this.#pattern) return json;
    const isPicture = (key: string, value: string): boolean => key === "data" && /^[\w+/=]{1000,}$/.test(value);
    return JSON.stringify(JSON.parse(json), (key, value: unknown) =>
      typeof value === "string" && !STRUCTURE.test(key) && !isPicture(key, value) ? this.text(value) : value,
    );
  }
}
