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
  /** The app relied on a text node that a translator would have replaced. */
  reliedOnText: boolean;
}

/** Forgets what has happened so far. */
export function startWatching(): void {
  const watcher = window.__sweep;
  watcher.effects.clear();
  watcher.changed.clear();
  watcher.landed = false;
  watcher.dueAt = 0;
  watcher.reliesOnText = false;
  watcher.threw = false;
}

/** How the page has answered since `startWatching`. */
export function readReaction(): Reaction {
  const { target, landed, effects, changed, restless, dueAt, reliesOnText } = window.__sweep;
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
    reliedOnText: reliesOnText,
  };
}

/** Leaves the page alone for a while, to learn which parts of it change by themselves. */
export async function learnRestless(ms: number): Promise<void> {
  const watcher = window.__sweep;
  if (!window.__whetstone.timers.isDueWithin(ms)) return;
  const earlier = [...watcher.changed];
  watcher.changed.clear();
  await new Promise((resolve) => setTimeout(resolve, ms));
  for (const node of watcher.changed) watcher.restless.add(node);
  for (const node of earlier) watcher.changed.add(node);
}

export interface Wiring {
  /**
   * Who hears a click on the control: code of its `own`, code that is `shared` with much else, or `none`.
   * A handler that is empty or only logs counts as none.
   */
  by: "own" | "shared" | "none";
  /** It is one of a row of like controls and is styled as no other is, as the chosen one would be. */
  standsOut: boolean;
  /** Code near it hears it, and the page has a canvas, whose tools and state need not show anywhere. */
  mayServeCanvas: boolean;
}

export function readWiring(): Wiring {
  const { target, handlersOf } = window.__sweep;
  if (!target) return { by: "none", standsOut: false, mayServeCanvas: false };
  const idle = (handler: unknown) =>
    String(handler)
      .replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*$/gm, "")
      .replace(/^(async\s*)?(function[^(]*\([^)]*\)|(\([^)]*\)|\w+)\s*=>)/, "")
      .replace(/console\.\w+\([^()]*\)|\w+\.(preventDefault|stopPropagation)\(\)|return( false)?|void 0|null/g, "")
      .replace(/[\s{};,]/g, "") === "";
  const hears = (node: EventTarget, events?: string[]) => handlersOf(node, events).some((handler) => !idle(handler));
  const { form, type } = target as HTMLButtonElement;
  const isOwn =
    hears(target) ||
    target.matches("label") ||
    Boolean(target.draggable) !== target.matches("a[href], img") ||
    (form && (type === "reset" || (type === "submit" && hears(form, ["Submit"]))));
  const around: Node[] = [];
  for (let node = target.parentNode; node; node = node.parentNode ?? (node as ShadowRoot).host) around.push(node);
  const hasReact = Object.keys(document).some((key) => key.startsWith("_reactListening"));
  const isShared = around.some((node) => hears(node)) || (hears(window, ["Click"]) && !hasReact);
  const isNear = around.slice(0, 3).some((node) => node !== document && node !== document.body && hears(node));
  const isTagged = Object.keys(target.dataset).length > 0;

  const styleOf = (one: Element) => `${one.getAttribute("class")} ${one.getAttribute("style")}`;
  const others = [...(target.parentElement?.children ?? [])].filter(
    (one) => one !== target && one.localName === target.localName,
  );
  const styles = new Set(others.map(styleOf));
  return {
    by: isOwn ? "own" : isShared ? "shared" : "none",
    standsOut: others.length >= 2 && styles.size === 1 && !styles.has(styleOf(target)),
    mayServeCanvas:
      Boolean(isOwn || isNear || (isShared && isTagged)) &&
      [...document.querySelectorAll("canvas")].some(
        ({ clientWidth, clientHeight }) => clientWidth * clientHeight > 10_000,
      ),
  };
}
