export interface Reaction {
  /** The pointer went down on the control, and not on something that moved over it. */
  landed: boolean;
  effects: string[];
  /** Something changed that is not known to change by itself. */
  changed: boolean;
  /** Something changed that is. */
  restless: boolean;
  /** Milliseconds until the last timer that the click started is due. */
  dueIn: number;
}

/** Forgets what has happened so far. */
export function startWatching(): void {
  const watcher = window.__sweep;
  watcher.effects.clear();
  watcher.changed.clear();
  watcher.landed = false;
  watcher.dueAt = 0;
  watcher.reliesOnText = false;
}

/** How the page has answered since `startWatching`. */
export function readReaction(): Reaction {
  const { target, landed, effects, changed, restless, dueAt } = window.__sweep;
  let focus = document.activeElement;
  while (focus?.shadowRoot?.activeElement) focus = focus.shadowRoot.activeElement;
  const focusMoved = focus && focus !== document.body && !focus.contains(target ?? null) && !target?.contains(focus);
  const fragment = location.hash.slice(1);
  const anchored = target instanceof HTMLAnchorElement && fragment && target.hash === location.hash;
  const arrived = anchored && (fragment === "top" || document.querySelector(":target"));
  return {
    landed,
    effects: [...effects, ...(focusMoved ? ["focus"] : []), ...(arrived ? ["anchor"] : [])],
    changed: [...changed].some((node) => !restless.has(node)),
    restless: [...changed].some((node) => restless.has(node)),
    dueIn: Math.max(0, dueAt - performance.now()),
  };
}

/** Leaves the page alone for a while, to learn which parts of it change by themselves. */
export async function learnRestless(ms: number): Promise<void> {
  const watcher = window.__sweep;
  const earlier = [...watcher.changed];
  watcher.changed.clear();
  await new Promise((resolve) => setTimeout(resolve, ms));
  for (const node of watcher.changed) watcher.restless.add(node);
  for (const node of earlier) watcher.changed.add(node);
}

/**
 * Who hears a click on the control: code of its `own`, code that is `shared` with much else, or `none`.
 * A handler that is empty or only logs counts as none.
 */
export function readWiring(): "own" | "shared" | "none" {
  const { target, handlers } = window.__sweep;
  const idle = (handler: unknown) =>
    String(handler)
      .replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*$/gm, "")
      .replace(/^(async\s*)?(function[^(]*\([^)]*\)|(\([^)]*\)|\w+)\s*=>)/, "")
      .replace(/console\.\w+\([^()]*\)|\w+\.(preventDefault|stopPropagation)\(\)|return( false)?|void 0|null/g, "")
      .replace(/[\s{};,]/g, "") === "";
  const property = (node: object, prefix: string) =>
    Reflect.get(node, Object.keys(node).find((key) => key.startsWith(prefix)) ?? prefix);
  const hears = (node: EventTarget, events: string[]) => {
    // React listens for everything at its root, and keeps each element's handlers on the element.
    if (property(node, "_reactListening")) return false;
    const props = property(node, "__reactProps") ?? {};
    const set = events.flatMap((event) => [props[`on${event}`], Reflect.get(node, `on${event.toLowerCase()}`)]);
    return [...set, ...(handlers.get(node) ?? [])].some((handler) => handler && !idle(handler));
  };
  const presses = ["Click", "DoubleClick", "MouseDown", "MouseUp", "PointerDown", "PointerUp"];
  if (!target) return "none";
  const { form, type } = target as HTMLButtonElement;
  if (hears(target, presses) || target.draggable !== target.matches("a[href], img")) return "own";
  if (form && (type === "reset" || (type === "submit" && hears(form, ["Submit"])))) return "own";
  for (let node = target.parentNode; node; node = node.parentNode ?? (node as ShadowRoot).host) {
    if (hears(node, presses)) return "shared";
  }
  return hears(window, ["Click"]) && !property(document, "_reactListening") ? "shared" : "none";
}
