// How each kind of step is written in a test. support/calls.ts turns these calls back into steps.
import type { Action, Expectation } from "../../domain/checks/steps.ts";
import type * as calls from "../runtime/calls.ts";
import { Code, type Scope } from "./code.ts";
import { locatorCode } from "./locators.ts";

type Fields<Step> = Omit<Step, "do" | "proves" | "expect" | "not" | "for">;
type Call<Subject, Methods> = [subject: Subject, method: Methods, ...values: unknown[]];
type Target = { target: string };

type ActionCall =
  | Call<Target, keyof typeof calls.LOCATOR>
  | Call<"page", keyof typeof calls.PAGE>
  | Call<"page.keyboard", keyof typeof calls.KEYBOARD>
  | Call<"app", keyof typeof calls.APP>;
type MatcherCall =
  | Call<Target, keyof typeof calls.LOCATOR_MATCHERS | "toHaveChanged" | "toBeUnchanged" | "toHaveMoved">
  | Call<"page", keyof typeof calls.PAGE_MATCHERS>
  | Call<"app.response", keyof typeof calls.RESPONSE_MATCHERS>
  | Call<{ query: string }, keyof typeof calls.QUERY_MATCHERS>;

const ACTIONS: {
  [Name in Action["do"]]: (step: Fields<Extract<Action, { do: Name }>>, scope: Scope) => ActionCall;
} = {
  goto: ({ path, ...rest }) => ["page", "goto", path, rest],
  reload: (rest) => ["page", "reload", rest],
  back: (rest) => ["page", "goBack", rest],
  click: ({ target, double, keys, ...rest }) => [
    { target },
    double ? "dblclick" : "click",
    { ...rest, modifiers: keys },
  ],
  tap: ({ target, ...rest }) => [{ target }, "tap", rest],
  swipe: ({ target, by, ...rest }) => [{ target }, "swipe", ...by, rest],
  hover: ({ target, ...rest }) => [{ target }, "hover", rest],
  fill: ({ target, value, ...rest }) => [{ target }, "fill", value, rest],
  type: ({ target, value, ...rest }) =>
    target ? [{ target }, "pressSequentially", value, rest] : ["page.keyboard", "type", value, rest],
  select: ({ target, value, ...rest }) => [{ target }, "selectOption", value, rest],
  tick: ({ target, checked = true, ...rest }) => [{ target }, checked ? "check" : "uncheck", rest],
  press: ({ target, key, ...rest }) =>
    target ? [{ target }, "press", key, rest] : ["page.keyboard", "press", key, rest],
  hold: ({ target, key, ...rest }) => (target ? [{ target }, "hold", key, rest] : ["page.keyboard", "hold", key, rest]),
  drag: ({ target, to, ...rest }, scope) =>
    to ? [{ target }, "dragTo", new Code(locatorCode(to, scope)), rest] : [{ target }, "drag", rest],
  draw: ({ target, points, ...rest }) => [{ target }, "draw", points, rest],
  scroll: ({ target, by }) =>
    !target
      ? ["page", "scrollBy", ...(by ?? [])]
      : by
        ? [{ target }, "scrollBy", ...by]
        : [{ target }, "scrollIntoViewIfNeeded"],
  upload: ({ target, ...file }) => [{ target }, "upload", file],
  open: ({ download }) => ["page", "openDownload", download],
  storage: (entries) => ["page", "seedStorage", entries],
  intercept: ({ path, ...rest }) => ["page", "intercept", path, rest],
  offline: ({ on = true }) => ["page", "setOffline", on],
  dialog: (answer) => ["page", "answerDialog", answer],
  resize: (size) => ["page", "setViewportSize", size],
  tab: ({ name, path }) => ["app", "switchTab", name, path],
  user: ({ name, path, locale }) => ["app", "switchUser", name, ...(locale ? [path ?? "/", { locale }] : [path])],
  microphone: (voice) => ["page", "feedMicrophone", voice],
  clock: ({ advance }) => ["page", "advanceClock", advance],
  wait: ({ ms }) => ["page", "waitForTimeout", ms],
  capture: ({ as: _, target, ...rest }) => (target ? [{ target }, "read", rest] : ["app", "read", rest]),
  api: ({ path, ...rest }) => ["app", "request", path, rest],
  mail: (which) => ["app", "followMail", which],
  restart: (rest) => ["app", "restart", rest],
  model: ({ replies }) => ["app", "scriptModel", replies],
};

/** A lone `equals` or `matches` is written as Playwright has it: as a value or a regular expression. */
function wanted(fields: { equals?: unknown; matches?: string | undefined }, scope: Scope): unknown {
  if (Object.keys(fields).length !== 1) return fields;
  return fields.equals ?? (fields.matches === undefined ? undefined : scope.pattern(fields.matches)) ?? fields;
}

const MATCHERS: {
  [Name in Expectation["expect"]]: (
    step: Fields<Extract<Expectation, { expect: Name }>>,
    scope: Scope,
    before: Code | undefined,
  ) => MatcherCall;
} = {
  text: ({ target, ...is }, scope) =>
    Object.keys(is).join() === "contains"
      ? [{ target }, "toContainText", is.contains, { ignoreCase: true }]
      : [{ target }, "toHaveText", wanted(is, scope)],
  value: ({ target, ...is }, scope) => [{ target }, "toHaveValue", wanted(is, scope)],
  count: ({ target, ...is }, scope) => [{ target }, "toHaveCount", wanted(is, scope)],
  present: ({ target, ...rest }) => [{ target }, "toBeVisible", rest],
  absent: ({ target, ...rest }) => [{ target }, "toBeHidden", rest],
  "in-viewport": ({ target, ...rest }) => [{ target }, "toBeOnScreen", rest],
  enabled: ({ target, equals = true }) => [{ target }, equals ? "toBeEnabled" : "toBeDisabled"],
  checked: ({ target, equals = true }) => [{ target }, "toBeChecked", equals ? {} : { checked: false }],
  focused: ({ target, equals = true }) => [{ target }, "toBeFocused", equals ? {} : { focused: false }],
  attribute: ({ target, name, ...is }, scope) => [{ target }, "toHaveAttribute", name, wanted(is, scope)],
  style: ({ target, name, ...is }, scope) => [{ target }, "toHaveCSS", name, wanted(is, scope)],
  box: ({ target, of, ...is }, scope) => [{ target }, "toHaveBox", of, wanted(is, scope)],
  url: (is, scope) => ["page", "toHaveURL", wanted(is, scope)],
  status: (is, scope) => ["app.response", "toHaveStatus", wanted(is, scope)],
  json: (is) => ["app.response", "toHaveJSON", is],
  sql: ({ query, equals }) => [{ query }, "toHaveRows", equals],
  mail: (is) => ["page", "toHaveSentMail", is],
  download: (is) => ["page", "toHaveDownload", is],
  clipboard: (is, scope) => ["page", "toHaveCopied", wanted(is, scope)],
  dialog: (is, scope) => ["page", "toHaveShownDialog", wanted(is, scope)],
  "no-errors": (rest) => ["page", "toHaveNoErrors", rest],
  pixel: ({ target, at, color }) => [{ target }, "toHavePixel", at, color],
  changed: ({ target }, _, before) => [{ target }, "toHaveChanged", before],
  unchanged: ({ target }, _, before) => [{ target }, "toBeUnchanged", before],
  moved: ({ target, color: _color, ...rest }, _, before) => [{ target }, "toHaveMoved", before, rest],
  sound: (is) => ["page", "toPlaySound", is],
  tempo: (is, scope) => ["page", "toHaveTempo", wanted(is, scope)],
  silence: (rest) => ["page", "toBeSilent", rest],
};

function subjectCode(subject: (ActionCall | MatcherCall)[0], scope: Scope): string {
  if (typeof subject === "string") return subject.replace(/^\w+/, (fixture) => scope.use(fixture));
  if ("target" in subject) return locatorCode(subject.target, scope);
  return `${scope.use("app")}.query(${scope.list([subject.query])})`;
}

export function actionCode({ do: kind, proves: _, ...fields }: Action, scope: Scope): string {
  const [subject, method, ...values] = ACTIONS[kind](fields as never, scope);
  return `await ${subjectCode(subject, scope)}.${method}(${scope.list(values)})`;
}

/** `before` is the variable that holds how things stood, for an expectation that speaks of a change. */
export function expectationCode(
  { expect: kind, not, for: ms, ...fields }: Expectation,
  scope: Scope,
  before?: string,
): string {
  const [subject, matcher, ...values] = MATCHERS[kind](fields as never, scope, before ? new Code(before) : undefined);
  const expected = `${scope.use("expect")}(${subjectCode(subject, scope)})`;
  return `await ${expected}${ms ? `.for(${ms})` : ""}${not ? ".not" : ""}.${matcher}(${scope.list(values)})`;
}

export function snapshotCode(
  step: Extract<Expectation, { expect: "changed" | "unchanged" | "moved" }>,
  scope: Scope,
): string {
  const [method, options] =
    step.expect === "moved" ? ["position", { color: step.color }] : ["picture", { region: step.region }];
  return `await ${locatorCode(step.target, scope)}.${method}(${scope.list([options])})`;
}
