import { NAMED_ROLES, partsOf, selectorFor } from "../../browser/targets/selectors.ts";
import { type Narrower, partFor } from "../runtime/targets.ts";
import type { Scope } from "./code.ts";

type Call = [Narrower, ...unknown[]];

const BY_WORDS = new Map<string, Narrower>([
  ["text", "getByText"],
  ["label", "getByLabel"],
  ["placeholder", "getByPlaceholder"],
  ["title", "getByTitle"],
  ["alt", "getByAltText"],
  ["row", "getByRow"],
  ["testid", "getByTestId"],
]);

/** A target as a chain of calls on `page`. */
export function locatorCode(target: string, scope: Scope): string {
  const parts = partsOf(target);
  const calls = parts.map((part): Call => [idiomFor(part)].find((call) => means(call, part)) ?? ["locator", part]);
  const chain: Call[] = calls.length > 0 ? calls : [["locator", target]];
  return scope.use("page") + chain.map(([method, ...values]) => `.${method}(${scope.list(values)})`).join("");
}

/** A call stands for a part only where it leads back to the very same selector. */
function means([method, ...values]: Call, part: string): boolean {
  const meant = partFor(method, values);
  return meant !== undefined && [false, true].every((exact) => selectorFor(meant, exact) === selectorFor(part, exact));
}

function idiomFor(part: string): Call {
  const [, role, name] = /^role=([a-z]+)(?:\[name=(".*")\])?$/.exec(selectorFor(part)) ?? [];
  if (role) return ["getByRole", role, name && { name: unquote(name), exact: true }];
  const [, engine = "", body = ""] = /^(\w+)\s*=\s*(.+)$/s.exec(part) ?? [];
  if (engine === "nth") return body === "0" ? ["first"] : body === "-1" ? ["last"] : ["nth", Number(body)];
  if (NAMED_ROLES.includes(engine)) return ["getByRole", engine, { name: body }];
  const method = BY_WORDS.get(engine);
  if (!method) return ["locator", part];
  if (!/^(".*"|'.*')$/s.test(body)) return [method, body];
  return engine === "testid" ? [method, unquote(body)] : [method, unquote(body), { exact: true }];
}

const unquote = (quoted: string): string => quoted.slice(1, -1).replace(/\\(.)/g, "$1");
