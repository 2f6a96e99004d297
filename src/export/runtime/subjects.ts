// The `page`, `app` and `expect` of a test. A call that a step can express runs as that step, so that it finds its
// target and waits as the check does. Every other call goes to Playwright's own object.
import type { Page } from "playwright-core";
import { selectorFor } from "../../browser/targets/selectors.ts";
import type { VisualSnapshot } from "../../checks/steps/visual.ts";
import { Action, Expectation, Step } from "../../domain/checks/steps.ts";
import {
  APP,
  type Calls,
  type Fields,
  KEYBOARD,
  LOCATOR,
  LOCATOR_MATCHERS,
  PAGE,
  PAGE_MATCHERS,
  QUERY_MATCHERS,
  RESPONSE_MATCHERS,
} from "./calls.ts";
import { NARROWERS, type Narrower, partFor } from "./targets.ts";

/** What performs the steps of one test. */
export interface Driver {
  /** Gives the value where the step is a capture. */
  run(step: Step, before?: VisualSnapshot): Promise<string | undefined>;
  baseline(step: Step): Promise<VisualSnapshot>;
  settle(): Promise<void>;
  /** What a name such as `unique` or `today+7` stands for. */
  value(name: string): string;
  page(): Page;
}

type PlainExpect = (subject: unknown, ...rest: unknown[]) => { not: object };
type Before = { fields: Fields; baseline: VisualSnapshot };

interface Subject {
  driver: Driver;
  fields: Fields;
  matchers: Calls;
  real(): object;
}

const subjects = new WeakMap<object, Subject>();
const FIELDS = new Map<unknown, string[]>([
  ...Action.options.map(({ shape }): [string, string[]] => [`do ${shape.do.value}`, Object.keys(shape)]),
  ...Expectation.options.map(({ shape }): [string, string[]] => [`expect ${shape.expect.value}`, Object.keys(shape)]),
]);

const realOf = (value: unknown): unknown => subjects.get(Object(value))?.real() ?? value;

/** Locators may come as arguments or as options, as in `filter({ has })`. */
function realArgument(value: unknown): unknown {
  if (subjects.has(Object(value)) || value?.constructor !== Object) return realOf(value);
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, realOf(inner)]));
}

function memberOf(real: object, name: PropertyKey): unknown {
  const member = Reflect.get(real, name);
  if (typeof member !== "function" || name === "constructor") return member;
  return (...values: unknown[]) => member.apply(real, values.map(realArgument));
}

function overlay<Own extends object>(own: Own, real: () => object): Own {
  // `await` asks every value for `then`, also before a page is open.
  const isOwn = (name: PropertyKey): boolean => Object.hasOwn(own, name) || name === "then";
  return new Proxy(own, { get: (_, name) => (isOwn(name) ? Reflect.get(own, name) : memberOf(real(), name)) });
}

function callReal(real: object, name: string, values: unknown[]): unknown {
  const member = memberOf(real, name);
  if (typeof member !== "function") throw new TypeError(`${name} does not take these arguments.`);
  return member(...values);
}

function stepOf(given: Fields): Step | undefined {
  const fields = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  if (fields.do === "drag" && fields.to !== undefined)
    fields.to = subjects.get(Object(fields.to))?.fields.target ?? null;
  if (fields.do === "capture") fields.as = "captured";
  const known = FIELDS.get("do" in fields ? `do ${fields.do}` : `expect ${fields.expect}`) ?? [];
  return fields.to !== null && Object.keys(fields).every((name) => known.includes(name)) ? (fields as Step) : undefined;
}

/** Blames a failure on the line of the test that made the call. */
function fromCaller<T>(call: (...values: never[]) => unknown, work: Promise<T>): Promise<T> {
  const place = { stack: "" };
  Error.captureStackTrace(place, call);
  return work.catch((error) => {
    if (error instanceof Error) error.stack = `Error: ${error.message}${place.stack.replace(/^.*/, "")}`;
    throw error;
  });
}

function methodsOf(calls: Calls, { driver, fields, real }: Omit<Subject, "matchers">): Fields {
  const methods = Object.entries(calls).map(([name, fieldsOf]) => {
    function call(...values: never[]): unknown {
      const step = stepOf({ ...fieldsOf(...values), ...fields });
      return step ? fromCaller(call, driver.run(step)) : callReal(real(), name, values);
    }
    return [name, call];
  });
  return Object.fromEntries(methods);
}

function narrowersOf(driver: Driver, parts: string[], real: () => object): Fields {
  const narrowers = Object.keys(NARROWERS).map((name) => [
    name,
    (...values: unknown[]): unknown => {
      const part = partFor(name as Narrower, values);
      return part === undefined ? callReal(real(), name, values) : locatorFor(driver, [...parts, part]);
    },
  ]);
  return Object.fromEntries(narrowers);
}

function subjectOf(subject: Subject, calls: Calls, more: Fields): object {
  const object = overlay({ ...methodsOf(calls, subject), ...more }, subject.real);
  subjects.set(object, subject);
  return object;
}

function locatorFor(driver: Driver, parts: string[]): object {
  const target = parts.join(" >> ");
  const real = (): object => driver.page().locator(selectorFor(target));
  const before = (expect: string) =>
    function look(options?: Fields): Promise<Before> {
      const fields = { target, ...options };
      const taken = driver.baseline(Step.parse({ expect, ...fields })).then((baseline) => ({ fields, baseline }));
      return fromCaller(look, taken);
    };
  return subjectOf({ driver, fields: { target }, matchers: LOCATOR_MATCHERS, real }, LOCATOR, {
    ...narrowersOf(driver, parts, real),
    picture: before("changed"),
    position: before("moved"),
  });
}

export function pageFor(driver: Driver): object {
  const subject = { driver, fields: {}, matchers: PAGE_MATCHERS, real: () => driver.page() };
  const keys = (): object => driver.page().keyboard;
  return subjectOf(subject, PAGE, {
    ...narrowersOf(driver, [], subject.real),
    keyboard: overlay(methodsOf(KEYBOARD, { driver, fields: {}, real: keys }), keys),
    settle: () => driver.settle(),
  });
}

export function appFor(driver: Driver): object {
  const plain = { driver, fields: {}, real: () => ({}) };
  return {
    ...methodsOf(APP, plain),
    response: subjectOf({ ...plain, matchers: RESPONSE_MATCHERS }, {}, {}),
    query: (query: string) => subjectOf({ ...plain, fields: { query }, matchers: QUERY_MATCHERS }, {}, {}),
    unique: driver.value("unique"),
    today: (days = 0) => driver.value(`today${days < 0 ? "" : "+"}${days}`),
  };
}

/** Playwright's `expect`, which also knows the subjects above. */
export function expectOver<Expect extends object>(plain: Expect): Expect {
  function matchersOf(subject: Subject, not: true | undefined, rest: unknown[]): Fields {
    const { driver, fields } = subject;
    const real = (): object => {
      const matchers = (plain as PlainExpect)(subject.real(), ...rest);
      return not ? matchers.not : matchers;
    };
    const since = (expect: string) =>
      function compare(before?: Before, options?: Fields): Promise<unknown> {
        const step = Step.parse({ expect, ...before?.fields, ...fields, ...options, ...(not && { not }) });
        return fromCaller(compare, driver.run(step, before?.baseline));
      };
    return overlay(
      {
        ...methodsOf(subject.matchers, { driver, fields: { ...fields, not }, real }),
        toHaveChanged: since("changed"),
        toBeUnchanged: since("unchanged"),
        toHaveMoved: since("moved"),
        for: (ms: number) => matchersOf({ ...subject, fields: { ...fields, for: ms } }, not, rest),
        ...(!not && { not: matchersOf(subject, true, rest) }),
      },
      real,
    );
  }
  return new Proxy(plain, {
    apply(_, self, [value, ...rest]) {
      const subject = subjects.get(Object(value));
      return subject ? matchersOf(subject, undefined, rest) : (plain as PlainExpect).call(self, value, ...rest);
    },
  });
}
