// Everything in this folder runs inside the page, so each exported function must stand alone.

/** What the sweep keeps in a page between calls. */
interface Watcher {
  /** The controls last listed, by key. */
  elements: Map<string, HTMLElement>;
  /** The DOM has not changed since they were listed. */
  isListed: boolean;
  /** The fields that each button submits. */
  fields: WeakMap<HTMLElement, HTMLElement[]>;
  /** The control that is about to be used. */
  target?: HTMLElement;
  /** Whether the pointer went down on it. */
  landed: boolean;
  /** Effects that leave no trace in the DOM, and DOM changes that the click's own handlers made. */
  effects: Set<string>;
  /** Nodes that changed at any time since this was last cleared. */
  changed: Set<Node>;
  /** Nodes that were seen to change with nobody touching the page. */
  restless: WeakSet<Node>;
  /** When the last timer that the click started is due. */
  dueAt: number;
  /** Whatever the page has put into IndexedDB. */
  stored: unknown[];
  /** Whether a browser's translator would replace this node, as a child of this parent. */
  isTranslated(node: Node | null | undefined, parent: Node | null): boolean;
  /** The app has removed such a node, or put something before it. */
  reliesOnText: boolean;
  /** The click's own handlers threw. */
  threw: boolean;
  /** The script elements that failed to load, or whose imports did. */
  failedScripts: HTMLScriptElement[];
  /** The code that an element was given for presses of the pointer, in any framework's way. */
  handlersOf(node: EventTarget, events?: string[]): unknown[];
}

declare global {
  interface Window {
    __sweep: Watcher;
  }
}

/** Runs before the app's own scripts, and hides whatever matches `overlays`. */
export function installWatcher(overlays: string): void {
  const PRESSES = ["Click", "DoubleClick", "MouseDown", "MouseUp", "PointerDown", "PointerUp"];
  const listeners = new WeakMap<EventTarget, { type: string; handler: unknown }[]>();
  const watcher: Watcher = {
    elements: new Map(),
    isListed: false,
    fields: new WeakMap(),
    landed: false,
    effects: new Set(),
    changed: new Set(),
    restless: new WeakSet(),
    dueAt: 0,
    stored: [],
    isTranslated: (node, parent) =>
      node instanceof Text &&
      /\p{L}/u.test(node.data) &&
      parent instanceof HTMLElement &&
      parent.isConnected &&
      parent.translate &&
      !parent.closest("head, script, style, textarea, select, code, [contenteditable], .notranslate") &&
      !document.querySelector("html[translate=no], meta[name=google][content=notranslate]"),
    reliesOnText: false,
    threw: false,
    failedScripts: [],
    handlersOf(node, events = PRESSES) {
      const keys = Object.keys(node);
      // React listens for everything at its root, and keeps each element's handlers on the element.
      if (keys.some((key) => key.startsWith("_reactListening"))) return [];
      const props = Reflect.get(node, keys.find((key) => key.startsWith("__reactProps")) ?? "");
      const types = events.map((event) => event.toLowerCase().replace("double", "dbl"));
      // Svelte and Solid do the like.
      const set = types.flatMap((type) => ["on", "__", "$$"].map((prefix) => Reflect.get(node, prefix + type)));
      const added = (listeners.get(node) ?? []).filter(({ type }) => types.includes(type));
      return [...events.map((event) => props?.[`on${event}`]), ...set, ...added.map(({ handler }) => handler)].filter(
        Boolean,
      );
    },
  };
  Object.defineProperty(window, "__sweep", { value: watcher });

  const hidden = new CSSStyleSheet();
  hidden.replaceSync(`${overlays} { display: none !important }`);
  document.adoptedStyleSheets.push(hidden);

  let latest: Event | undefined;
  /** True inside the click's handlers, and in the microtasks in which frameworks render after them. */
  const handling = () => Boolean(latest?.eventPhase);
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "submit"]) {
    const begin = (event: Event) => {
      if (watcher.target && event.composedPath().includes(watcher.target)) watcher.landed = true;
      if (!handling()) latest = event;
    };
    addEventListener(type, begin, true);
  }
  for (const type of ["invalid", "change", "play", "pause", "copy", "toggle", "reset", "scroll"]) {
    addEventListener(type, () => watcher.effects.add(type), true);
  }
  const onError = ({ target }: Event) => {
    if (target instanceof HTMLScriptElement) watcher.failedScripts.push(target);
    watcher.threw ||= target === window && handling();
  };
  addEventListener("error", onError, true);

  const notice = (records: MutationRecord[]) => {
    watcher.isListed = false;
    for (const { target, attributeName, oldValue } of records) {
      if (attributeName && (target as Element).getAttribute(attributeName) === oldValue) continue;
      // Scripted hover and press styles come whether or not the control works.
      if (attributeName === "style" && !handling() && target.contains(watcher.target ?? null)) continue;
      watcher.changed.add(target);
      if (handling()) watcher.effects.add("dom");
    }
  };
  const observer = new MutationObserver(notice);
  const everything = { subtree: true, childList: true, characterData: true, attributeOldValue: true };
  observer.observe(document, everything);

  type Call = (self: never, args: never[], result: never) => void;
  const spy = (owner: object | undefined, names: string, call: Call) => {
    const methods = owner as Record<string, unknown> | undefined;
    for (const name of names.split(" ")) {
      const original = methods?.[name];
      if (!methods || typeof original !== "function") continue;
      methods[name] = new Proxy(original, {
        apply(method, self, args) {
          const result = Reflect.apply(method, self, args);
          call(self as never, args as never[], result as never);
          return result;
        },
      });
    }
  };
  const effect = (name: string) => () => watcher.effects.add(name);
  const ownEffect = (name: string) => () => handling() && watcher.effects.add(name);

  spy(EventTarget.prototype, "addEventListener", (self: EventTarget | undefined, [type = "", handler]: string[]) => {
    if (!self || !/^(click|dblclick|submit|(pointer|mouse)(down|up))$/.test(type)) return;
    listeners.set(self, [...(listeners.get(self) ?? []).slice(-20), { type, handler }]);
  });
  spy(Node.prototype, "removeChild insertBefore replaceChild", (parent: Node, nodes: Node[]) => {
    watcher.reliesOnText ||= watcher.isTranslated(nodes.at(-1), parent);
  });
  spy(Element.prototype, "attachShadow", (host: Element, _args, root: ShadowRoot) => {
    if (!host.matches(overlays)) observer.observe(root, everything);
  });
  spy(window, "setTimeout", (_self, [, delay = 0]: number[]) => {
    if (handling() && delay <= 5000) watcher.dueAt = Math.max(watcher.dueAt, performance.now() + Number(delay));
  });
  spy(window, "setInterval clearInterval cancelAnimationFrame", ownEffect("timer"));
  spy(history, "pushState replaceState back forward go", ownEffect("history"));
  spy(window, "print open showOpenFilePicker showSaveFilePicker showDirectoryPicker", effect("window"));
  spy(window, "scroll scrollTo scrollBy", ownEffect("jump"));
  spy(Element.prototype, "scroll scrollTo scrollBy scrollIntoView", ownEffect("jump"));
  spy(Element.prototype, "animate requestFullscreen requestPointerLock", ownEffect("motion"));
  spy(HTMLInputElement.prototype, "click showPicker select", effect("picker"));
  spy(HTMLAnchorElement.prototype, "click", effect("link"));
  spy(HTMLMediaElement.prototype, "play pause load", effect("sound"));
  spy(window.AudioScheduledSourceNode?.prototype, "start stop", effect("sound"));
  spy(window.AudioBufferSourceNode?.prototype, "start", effect("sound"));
  spy(window.AudioContext?.prototype, "resume suspend", effect("sound"));
  spy(window.speechSynthesis, "speak cancel", effect("sound"));
  spy(navigator.clipboard, "write writeText read readText", effect("clipboard"));
  spy(document, "execCommand", effect("command"));
  spy(navigator, "share vibrate", effect("device"));
  spy(navigator.mediaDevices, "getUserMedia getDisplayMedia", effect("device"));
  spy(navigator.geolocation, "getCurrentPosition watchPosition", effect("device"));
  spy(window.Notification, "requestPermission", effect("device"));
  spy(Storage.prototype, "setItem removeItem clear", ownEffect("storage"));
  spy(WebSocket.prototype, "send", ownEffect("message"));
  spy(Worker.prototype, "postMessage", ownEffect("message"));
  spy(IDBObjectStore.prototype, "delete clear", effect("storage"));
  spy(IDBObjectStore.prototype, "add put", (_self, [value]: unknown[]) => {
    watcher.effects.add("storage");
    watcher.stored.push(value);
  });
  const drawn = (self: { canvas: Node }) => {
    watcher.changed.add(self.canvas);
    if (handling()) watcher.effects.add("canvas");
  };
  const drawing = "clearRect fillRect strokeRect fill stroke fillText drawImage putImageData reset";
  spy(CanvasRenderingContext2D.prototype, drawing, drawn);
  spy(window.WebGLRenderingContext?.prototype, "clear drawArrays drawElements", drawn);
  spy(window.WebGL2RenderingContext?.prototype, "clear drawArrays drawElements", drawn);

  // Nothing is learnt by waiting for a fade, and a control that slides cannot be aimed at.
  const hurry = ({ target }: Event) => {
    for (const animation of (target as Element).getAnimations()) {
      // A long one may be a countdown that the app waits for.
      if (Number(animation.effect?.getComputedTiming().endTime) <= 1500) animation.finish();
    }
  };
  addEventListener("animationstart", hurry, true);
  addEventListener("transitionrun", hurry, true);
}
