import { FragmentIndex, SHORTEST_FRAGMENT } from "./fragments.ts";
import { besideName, encodingsOf, escapedPattern, literal, standingAlone } from "./secret-forms.ts";
import { looksRandom, type Secret, secretsInSetting } from "./secret-rules.ts";

/** Fields that give a request or an event its shape, and hold nobody's words. */
const STRUCTURE = /^(type|model|role|checkpoint|signature|session|tool_use_id)$/;
/** These do so too, but an app's own data has fields of the same names. */
const IDENTIFIER = /^(id|key)$/;
const LONGEST_IDENTIFIER = 15;
/** A shorter key is a placeholder or a plain word, and masking it would garble every error. */
const SHORTEST_KEY = 8;

type Label = Pick<Secret, "name" | "scope">;

interface Span {
  start: number;
  end: number;
  name: string;
}

interface Registry {
  secrets: Map<string, Secret>;
  patterns: (Label & { pattern: RegExp })[];
  longForms: FragmentIndex<Label>;
}

/**
 * The one registry of secrets. It replaces each with its name, such as `[STRIPE_KEY]`, whether it is escaped, encoded,
 * printed line by line or cut short. Whoever holds it also masks the secrets that are added later.
 */
export class Mask {
  #registry: Registry = { secrets: new Map(), patterns: [], longForms: new FragmentIndex() };
  #isForCode = false;

  /** Starts with the secrets among an app's settings. */
  constructor(environment: Readonly<Record<string, string>> = {}) {
    this.add(Object.entries(environment).flatMap(([name, value]) => secretsInSetting(name, value)));
  }

  add(secrets: readonly Secret[]): this {
    for (const { name, value, scope } of secrets) {
      const key = `${scope} ${scope === "everywhere" ? "" : name} ${value}`;
      if (this.#registry.secrets.has(key) || value.trim() === "") continue;
      // A name comes from a file or a page, and is written into code and JSON.
      const secret = { name: name.replace(/[^\w.-]/g, "_").slice(0, 60), value: value.trim(), scope };
      this.#registry.secrets.set(key, secret);
      if (scope === "nowhere") continue;
      const normalForms = ["NFC", "NFD"].map((form) => secret.value.normalize(form));
      for (const form of new Set([secret.value, ...normalForms])) this.#index({ ...secret, value: form });
    }
    return this;
  }

  /** Adds credentials, which are secret whatever they look like. */
  addKeys(name: string, keys: readonly (string | undefined)[]): this {
    const values = keys.map((key) => key?.trim() ?? "").filter((key) => key.length >= SHORTEST_KEY);
    return this.add(values.map((value) => ({ name, value, scope: "everywhere" })));
  }

  /** Adds every text of a shape, for keys whose values are not known. */
  addShape(name: string, shape: RegExp): this {
    this.#registry.patterns.push({ name, scope: "everywhere", pattern: new RegExp(shape, "g") });
    return this;
  }

  get isEmpty(): boolean {
    return this.#registry.secrets.size === 0 && this.#registry.patterns.length === 0;
  }

  /** The names of the secrets that are too ordinary to mask wherever they stand. */
  get tooOrdinary(): string[] {
    const secrets = [...this.#registry.secrets.values()];
    return [...new Set(secrets.flatMap(({ name, scope }) => (scope === "everywhere" || scope === "text" ? [] : name)))];
  }

  /** A narrower mask for files, which changes only what could stand in code as nothing but a leak. */
  forCode(): Mask {
    const narrower = new Mask();
    narrower.#registry = this.#registry;
    narrower.#isForCode = true;
    return narrower;
  }

  /** The stretches of a text that give a secret away. */
  found(text: string): string[] {
    return this.#spans(text).map(({ start, end }) => text.slice(start, end));
  }

  /** Also takes a file's bytes, read as Latin-1. The secrets that its `earlier` version holds are left as they are. */
  text(text: string, earlier = ""): string {
    const kept = new Set(earlier && this.#spans(earlier).map(({ name }) => name));
    let [masked, done] = ["", 0];
    for (const { start, end, name } of this.#spans(text)) {
      if (kept.has(name)) continue;
      if (start >= done) masked += `${text.slice(done, start)}[${name}]`;
      done = Math.max(done, end);
    }
    return masked + text.slice(done);
  }

  /** Masks within strings only, so that a secret of digits cannot break a number. */
  json(json: string): string {
    if (this.isEmpty) return json;
    const mask = this;
    return JSON.stringify(JSON.parse(json), function (this: unknown, key, value: unknown) {
      if (typeof value !== "string" || STRUCTURE.test(key) || isOpaque(this, key)) return value;
      if (IDENTIFIER.test(key) && mask.found(value).every(({ length }) => length <= LONGEST_IDENTIFIER)) return value;
      return mask.text(value);
    });
  }

  #index({ value, ...label }: Secret): void {
    const { patterns, longForms } = this.#registry;
    const escaped = escapedPattern(value);
    if (label.scope === "beside-name") {
      patterns.push({ ...label, pattern: new RegExp(besideName(label.name, escaped ?? literal(value)), "g") });
      return;
    }
    const isLong = (form: string): boolean => form.length >= SHORTEST_FRAGMENT;
    const encodings = encodingsOf(value);
    for (const form of [value, ...encodings].filter(isLong)) longForms.add(form, label);
    const sources = [
      // Most tokens have nothing to escape, and each sign-in may add one.
      ...(escaped && !(isLong(value) && /^[\w.-]+$/.test(value)) ? [standingAlone(value, escaped)] : []),
      encodings
        .filter((form) => !isLong(form))
        .map(literal)
        .join("|"),
    ];
    for (const source of sources.filter(Boolean)) patterns.push({ ...label, pattern: new RegExp(source, "g") });
  }

  /** In order, and the longest first of those that start together. They may overlap. */
  #spans(text: string): Span[] {
    const applies = ({ scope }: Label): boolean => scope === "everywhere" || !this.#isForCode;
    const spans: Span[] = [];
    for (const { name, pattern, scope } of this.#registry.patterns) {
      if (!applies({ name, scope })) continue;
      for (let match = pattern.exec(text); match; match = pattern.exec(text))
        spans.push({ start: match.index, end: pattern.lastIndex, name });
    }
    for (const { start, end, owner, isWhole } of this.#registry.longForms.find(text)) {
      // Two keys of one kind begin alike, so a part of one is no proof enough to change a file.
      const isPart = !this.#isForCode && owner.scope === "everywhere" && looksRandom(text.slice(start, end));
      if (isWhole ? applies(owner) : isPart) spans.push({ start, end, name: owner.name });
    }
    return spans.sort((first, second) => first.start - second.start || second.end - first.end);
  }
}

/** A picture's bytes, or thinking that the model service has signed and refuses if it comes back changed. */
function isOpaque(holder: unknown, key: string): boolean {
  const { type, signature, data } = holder as Record<string, unknown>;
  if (key === "thinking") return type === "thinking" && Boolean(signature);
  if (key !== "data") return false;
  return type === "redacted_thinking" || ((type === "base64" || type === "image") && /^[\w+/=]*$/.test(String(data)));
}
