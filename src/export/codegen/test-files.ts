import { isRelative } from "../../checks/steps/visual.ts";
import {
  type ActionGroup,
  actionGroupsOf,
  expectsOfPage,
  proofOf,
  provesByAnswer,
} from "../../domain/checks/action-groups.ts";
import type { Check, Setups } from "../../domain/checks/check.ts";
import { isAction, type Step } from "../../domain/checks/steps.ts";
import { Scope, stringLiteral } from "./code.ts";
import { actionCode, expectationCode, snapshotCode } from "./statements.ts";

export interface NamedCheck {
  name: string;
  criterion?: { id: string; text: string } | undefined;
  check: Check;
  /** Why it is known not to pass, where that does not count against the app. */
  knownIssue?: string | undefined;
  /** The tests' folder holds the check already, and lacks only its test. */
  hasFile?: boolean;
}

/** Begins the reason that a test gives for an expected failure. */
export const KNOWN_ISSUE = "Known issue: ";

/** These are large, and each serves one kind of step. */
export const OPTIONAL_PACKAGES: Record<string, (step: Step) => boolean> = {
  sharp: (step) => isAction(step) && step.do === "upload" && Boolean(step.picture),
  "node-sqlite3-wasm": (step) => !isAction(step) && step.expect === "sql",
};

/** A set-up as a function in tests/setups.js. */
interface SetupFunction {
  name: string;
  fixtures: string[];
  /** The values that it captures and returns, by their names in the check. */
  captured: Map<string, string>;
  steps: readonly Step[];
}

const pick = (scope: Scope, names: string[]): string[] => names.filter((name) => scope.used.has(name));
const braces = (names: string[]): string => (names.length > 0 ? `{ ${names.join(", ")} }` : "");
const importOf = (names: string[], file: string): string[] =>
  names.length > 0 ? [`import ${braces(names)} from "${file}";`] : [];
const indented = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);

export function setupsFile(setups: Setups): { text: string; functions: Map<string, SetupFunction> } {
  const file = new Scope();
  const functions = new Map<string, SetupFunction>();
  const bodies = Object.entries(setups).flatMap(([title, steps]) => {
    const scope = new Scope();
    const lines = [...opening(steps, scope), ...actionGroupsOf(steps).flatMap((group) => groupCode(group, scope))];
    const name = file.declare(camelCase(title));
    const fixtures = pick(scope, ["page", "app"]);
    functions.set(title, { name, fixtures, captured: scope.captured, steps });
    for (const used of scope.used) file.use(used);
    if (scope.captured.size > 0) lines.push(`return ${braces([...scope.captured.values()])};`);
    return ["", `export async function ${name}(${braces(fixtures)}) {`, ...indented(lines), "}"];
  });
  const lines = [...importOf(pick(file, ["expect", "plus"]), "../support/index.js"), ...bodies];
  return { text: `${lines.join("\n").trim()}\n`, functions };
}

export function testFile(
  { check, criterion, knownIssue }: NamedCheck,
  setups: Map<string, SetupFunction>,
  { support = "support", isJoined = false } = {},
): string {
  const scope = new Scope();
  const setup = check.use === undefined ? undefined : setups.get(check.use);
  const setupCall = setup && callOf(setup, scope);
  const groups = actionGroupsOf(check.steps);
  const tested = settledActions(check.steps);
  const steps = [
    ...(check.use === undefined ? opening(check.steps, scope) : []),
    ...groups.flatMap((group) => groupCode(group, scope, tested.includes(group.number))),
  ];
  const allSteps = [...(setup?.steps ?? []), ...check.steps];
  const lines = [
    ...(isJoined ? skipWithoutPackages(allSteps, scope) : skipOnBaseUrl(allSteps)),
    ...(setupCall ? [setupCall()] : []),
    ...(check.use !== undefined && !setup
      ? [`throw new Error(${stringLiteral(`No set-up is named ${check.use}.`)});`]
      : []),
    ...(knownIssue === undefined ? steps : expectedToFail(steps, knownIssue)),
  ].filter((line, index) => line !== "" || index > 0);

  const annotation =
    criterion && `{ type: ${stringLiteral(criterion.id)}, description: ${stringLiteral(criterion.text)} }`;
  const head = [stringLiteral(check.title), ...(annotation ? ["{ annotation: criterion }"] : [])].join(", ");
  return [
    ...importOf(pick(scope, ["expect", "isInstalled", "plus"]).concat("test"), `../${support}/index.js`),
    ...importOf(setup ? [setup.name] : [], "./setups.js"),
    "",
    ...(annotation ? [`const criterion = ${annotation};`, ""] : []),
    `test(${head}, async (${braces(pick(scope, ["page", "app"]))}) => {`,
    ...indented(lines),
    "});\n",
  ].join("\n");
}

/** Brings a set-up's values into scope. The call is written last, so that it takes only those that the test used. */
function callOf({ name, fixtures, captured }: SetupFunction, scope: Scope): () => string {
  scope.declare(name);
  for (const fixture of fixtures) scope.use(fixture);
  const variables = [...captured].map(([value, returned]) => {
    const own = scope.declare(returned);
    scope.captured.set(value, own);
    return { returned, own };
  });
  return () => {
    const taken = variables
      .filter(({ own }) => scope.used.has(own))
      .map(({ returned, own }) => (returned === own ? own : `${returned}: ${own}`));
    return `${taken.length > 0 ? `const ${braces(taken)} = ` : ""}await ${name}(${braces(fixtures)});`;
  };
}

/** A check starts at the front page without saying so. */
function opening([first]: readonly Step[], scope: Scope): string[] {
  const needsPage = first && "target" in first && !(isAction(first) && first.do === "capture");
  return needsPage ? [`${actionCode({ do: "goto", path: "/" }, scope)};`] : [];
}

function skipOnBaseUrl(steps: Step[]): string[] {
  const needsOwnApp = steps.some((step) =>
    isAction(step) ? ["restart", "model"].includes(step.do) : step.expect === "sql",
  );
  return needsOwnApp ? ['test.skip(Boolean(process.env.BASE_URL), "needs its own copy of the app");'] : [];
}

function skipWithoutPackages(steps: Step[], scope: Scope): string[] {
  return Object.entries(OPTIONAL_PACKAGES)
    .filter(([, needsIt]) => steps.some(needsIt))
    .map(([name]) => `test.skip(!${scope.use("isInstalled")}("${name}"), "needs the package ${name}");`);
}

/** A bare `test.fail` would turn the suite red on the day that someone fixes the issue. */
function expectedToFail(steps: string[], issue: string): string[] {
  const handler = [`test.fail(true, ${stringLiteral(KNOWN_ISSUE + issue)});`, "throw error;"];
  return ["try {", ...indented(steps), "} catch (error) {", ...indented(handler), "}"];
}

/** The numbers of the actions before which replay lets the page come to rest, as it looks there for what they prove. */
function settledActions(steps: readonly Step[]): number[] {
  const { isMarked, groups } = proofOf(steps);
  return (isMarked ? groups : groups.slice(0, 1))
    .filter((group) => group.action && !provesByAnswer(group) && (group.action.do !== "api" || expectsOfPage(group)))
    .map(({ number }) => number);
}

function groupCode({ steps, action, expectations }: ActionGroup, scope: Scope, isTested = false): string[] {
  const lines = isTested ? ["", `await ${scope.use("page")}.settle();`] : [];
  const baselines = new Map<Step, string>();
  for (const step of action ? expectations.filter(isRelative) : []) {
    baselines.set(step, scope.declare("before"));
    lines.push(`const ${baselines.get(step)} = ${snapshotCode(step, scope)};`);
  }
  // A dialog stops the page until it is answered, so the answer comes first.
  const isAnswer = (step: Step): boolean => isAction(step) && step.do === "dialog";
  for (const step of [...steps.filter(isAnswer), ...steps.filter((each) => !isAnswer(each))]) {
    const code = isAction(step) ? actionCode(step, scope) : expectationCode(step, scope, baselines.get(step));
    const variable = isAction(step) && step.do === "capture" ? scope.capture(step.as) : undefined;
    lines.push(variable ? `const ${variable} = ${code};` : `${code};`);
  }
  return lines;
}

function camelCase(title: string): string {
  const [first = "", ...rest] = title.match(/(?:(?!_)\p{ID_Continue})+/gu) ?? [];
  const words = /^\p{ID_Start}/u.test(first) ? [first, ...rest] : ["setUp", first, ...rest];
  return words.map((word, index) => (index === 0 ? word : word.charAt(0).toUpperCase() + word.slice(1))).join("");
}
