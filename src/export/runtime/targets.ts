import { NAMED_ROLES } from "../../browser/targets/selectors.ts";

/** The options of Playwright's `getBy…` calls that a target can express. */
interface Options {
  name?: unknown;
  exact?: boolean;
}

const hasOnly = (options: object, ...names: string[]): boolean =>
  Object.keys(options).every((name) => names.includes(name));

/** Words that a target can hold with no quotes round them. Quotes would ask for the whole text. */
const isBare = (text: string): boolean => /^[^\s"'/]/.test(text) && !/>>|\s$/.test(text);

const byWords =
  (engine: string) =>
  (text: unknown, options: Options = {}): string | undefined => {
    if (!hasOnly(options, "exact")) return undefined;
    if (text instanceof RegExp) return `${engine}=${text}`;
    const words = String(text);
    if (options.exact) return `${engine}="${words.replace(/["\\]/g, "\\$&")}"`;
    if (isBare(words)) return `${engine}=${words}`;
    return `${engine}=/${words.replace(/[^\w ]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`)}/i`;
  };

/** Each call that narrows a locator, as the part of a target that it adds; nothing if no target can say it. */
export const NARROWERS = {
  getByRole(role: string, options: Options = {}): string | undefined {
    const { name, exact } = options;
    if (!hasOnly(options, "name", "exact")) return undefined;
    if (name === undefined) return `role=${role}`;
    if (name instanceof RegExp) return `role=${role}[name=${name}]`;
    if (!exact && NAMED_ROLES.includes(role) && isBare(String(name))) return `${role}=${name}`;
    const quoted = `"${String(name).replace(/["\\]/g, "\\$&")}"`;
    return exact ? `role=${role}[name=${quoted}]` : `role=${role}[name*=${quoted} i]`;
  },
  getByText: byWords("text"),
  getByLabel: byWords("label"),
  getByPlaceholder: byWords("placeholder"),
  getByTitle: byWords("title"),
  getByAltText: byWords("alt"),
  /** The innermost table row or list item that holds the text. */
  getByRow: byWords("row"),
  getByTestId: (id: unknown) => (typeof id === "string" ? byWords("testid")(id, { exact: true }) : undefined),
  locator: (selector: unknown, options?: object) => (typeof selector === "string" && !options ? selector : undefined),
  first: () => "nth=0",
  last: () => "nth=-1",
  nth: (index: number) => `nth=${index}`,
};

export type Narrower = keyof typeof NARROWERS;

export function partFor(method: Narrower, values: unknown[]): string | undefined {
  return (NARROWERS[method] as (...values: unknown[]) => string | undefined)(...values);
}
