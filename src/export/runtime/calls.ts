// Each call that a test can make, as the step that it stands for. Options become fields of the step.
import type { Point } from "../../domain/checks/steps.ts";

export type Fields = Record<string, unknown>;
export type Calls = Record<string, (...values: never[]) => Fields>;

/** What a text or a number is compared with: a value, a pattern, or fields such as `{ above: 3 }`. */
function comparison(wanted: unknown): Fields {
  if (wanted instanceof RegExp) return { matches: wanted.source, ...(wanted.flags && { flags: wanted.flags }) };
  if (Array.isArray(wanted)) return { each: wanted };
  return typeof wanted === "object" ? { ...wanted } : wanted === undefined ? {} : { equals: wanted };
}

/** Playwright also takes lists and objects in these places, and no step does. */
const textValue = (value: unknown): Fields => (typeof value === "string" ? { value } : { values: value });

const action = (name: string) => (options?: Fields) => ({ do: name, ...options });
const click = ({ modifiers, ...options }: Fields = {}): Fields => ({ do: "click", keys: modifiers, ...options });

export const KEYBOARD = {
  press: (key: string, options?: Fields) => ({ do: "press", key, ...options }),
  hold: (key: string, options?: Fields) => ({ do: "hold", key, ...options }),
  type: (value: string, options?: Fields) => ({ do: "type", value, ...options }),
} satisfies Calls;

export const LOCATOR = {
  click,
  dblclick: (options?: Fields) => click({ double: true, ...options }),
  tap: action("tap"),
  swipe: (right: number, down: number, options?: Fields) => ({ do: "swipe", by: [right, down], ...options }),
  hover: action("hover"),
  fill: (value: string, options?: Fields) => ({ do: "fill", value, ...options }),
  pressSequentially: KEYBOARD.type,
  press: KEYBOARD.press,
  hold: KEYBOARD.hold,
  selectOption: (value: unknown, options?: Fields) => ({ do: "select", ...textValue(value), ...options }),
  check: action("tick"),
  uncheck: (options?: Fields) => ({ do: "tick", checked: false, ...options }),
  drag: action("drag"),
  dragTo: (to: unknown, options?: Fields) => ({ do: "drag", to, ...options }),
  draw: (points: Point[], options?: Fields) => ({ do: "draw", points, ...options }),
  scrollIntoViewIfNeeded: action("scroll"),
  scrollBy: (right: number, down: number) => ({ do: "scroll", by: [right, down] }),
  upload: action("upload"),
  read: action("capture"),
} satisfies Calls;

export const PAGE = {
  goto: (path: string, options?: Fields) => ({ do: "goto", path, ...options }),
  reload: action("reload"),
  goBack: action("back"),
  scrollBy: LOCATOR.scrollBy,
  setViewportSize: action("resize"),
  waitForTimeout: (ms: number) => ({ do: "wait", ms }),
  answerDialog: action("dialog"),
  seedStorage: action("storage"),
  intercept: (path: string, options?: Fields) => ({ do: "intercept", path, ...options }),
  setOffline: (on: boolean) => ({ do: "offline", ...(!on && { on }) }),
  openDownload: (download?: string) => ({ do: "open", download }),
  feedMicrophone: action("microphone"),
  advanceClock: (advance: string) => ({ do: "clock", advance }),
} satisfies Calls;

export const APP = {
  request: (path: string, options?: Fields) => ({ do: "api", path, ...options }),
  followMail: action("mail"),
  restart: action("restart"),
  scriptModel: (replies: Fields[]) => ({ do: "model", replies }),
  switchTab: (name: string, path?: string) => ({ do: "tab", name, path }),
  switchUser: (name: string, path?: string, options?: Fields) => ({ do: "user", name, path, ...options }),
  read: action("capture"),
} satisfies Calls;

const bare = (name: string) => (options?: Fields) => ({ expect: name, ...options });
const compares = (name: string) => (wanted?: unknown, options?: Fields) => ({
  expect: name,
  ...comparison(wanted),
  ...options,
});
const named = (kind: string) => (name: string, wanted?: unknown, options?: Fields) =>
  compares(kind)(wanted, { name, ...options });
const state =
  (name: string) =>
  ({ [name]: equals, ...options }: Fields = {}) => ({ expect: name, equals, ...options });

export const LOCATOR_MATCHERS = {
  toHaveText: compares("text"),
  toContainText: (contains: unknown, { ignoreCase, ...options }: Fields = {}) => ({
    expect: "text",
    // A step's `contains` always ignores case.
    ...(ignoreCase && typeof contains === "string" ? { contains } : { containsInCase: contains }),
    ...options,
  }),
  toHaveValue: compares("value"),
  toHaveCount: compares("count"),
  toBeVisible: bare("present"),
  toBeHidden: bare("absent"),
  toBeOnScreen: bare("in-viewport"),
  toBeEnabled: state("enabled"),
  toBeDisabled: (options?: Fields) => ({ expect: "enabled", equals: false, ...options }),
  toBeChecked: state("checked"),
  toBeFocused: state("focused"),
  toHaveAttribute: named("attribute"),
  toHaveCSS: named("style"),
  toHaveBox: (of: string, wanted: unknown) => compares("box")(wanted, { of }),
  toHavePixel: (at: Point, color: string) => ({ expect: "pixel", at, color }),
} satisfies Calls;

export const PAGE_MATCHERS = {
  toHaveURL: compares("url"),
  toHaveSentMail: bare("mail"),
  toHaveDownload: bare("download"),
  toHaveCopied: compares("clipboard"),
  toHaveShownDialog: compares("dialog"),
  toHaveNoErrors: bare("no-errors"),
  toPlaySound: bare("sound"),
  toHaveTempo: compares("tempo"),
  toBeSilent: bare("silence"),
} satisfies Calls;

export const RESPONSE_MATCHERS = { toHaveStatus: compares("status"), toHaveJSON: bare("json") } satisfies Calls;

export const QUERY_MATCHERS = { toHaveRows: (equals: Fields[]) => ({ expect: "sql", equals }) } satisfies Calls;
