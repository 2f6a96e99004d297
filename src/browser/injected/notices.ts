// biome-ignore-all lint/performance/useDomNodeTextContent: text means what a user sees
import type { watchShadowRoots } from "./shadow-roots.ts";
import type { look } from "./sight.ts";

/** Words that came up after the user did something. */
export interface Notice {
  text: string;
  at: number;
  isGone: boolean;
}

export interface Progress {
  /** How far each bar, percentage and "3 of 8" has got, from 0 to 1, by a name that stays as it moves. */
  shares: Record<string, number>;
  /** The spinners and words like "Saving…" that came with the last input. Empty if there are none. */
  signs: string;
}

/** Watches how the page answers its user: with messages, which may be brief, and with signs of progress. */
export function watchNotices(roots: ReturnType<typeof watchShadowRoots>, view: typeof look) {
  const MESSAGES =
    "[role=status], [role=alert], [aria-live], output, [class*=toast i], [id*=toast i], [class*=snack i], [class*=flash i], [class*=notif i]";
  const BARS = "progress, [role=progressbar]";
  const SPINNERS = `${BARS}, [aria-busy=true], [class*=spin i], [class*=loading i], [class*=loader i], [class*=progress i], [class*=skeleton i]`;
  const BUSY_WORDS =
    /\p{L}.*(…|\.\.\.)|^\p{L}+ing .*\d|\b(please wait|in progress|queued|pending|processing|loading|generating|running)\b/iu;
  const SHARE = /(\d+(?:\.\d+)?) ?%|(\d+) ?(?:of|\/) ?(\d+)/;
  const later = window.setTimeout.bind(window);
  const now = Date.now;
  const fold = (text: string): string => text.replace(/\s+/g, " ").trim();
  const nameOf = (element: Element): string => `${element.localName}#${element.id}.${element.classList[0] ?? ""}`;
  const linesOf = (text: string): string[] => text.split("\n").map(fold).filter(Boolean);
  const unnumbered = (line: string): string => line.replace(/[\d.…]+/g, "");

  const changed = new Set<Element>();
  const faded = new WeakSet<Element>();
  const readings = new WeakMap<Element, { text: string; changes: number; input: number }>();
  let notices: { text: string; at: number; element: Element; isMessage: boolean; input: number }[] = [];
  let before = { text: "", words: "", spinners: [] as string[] };
  let inputs = 0;
  let inputTarget: EventTarget | undefined;

  const spinners = (): Element[] =>
    roots.find(SPINNERS).filter((each) => each.checkVisibility({ opacityProperty: true, visibilityProperty: true }));

  function onInput(event: Event): void {
    [inputTarget] = event.composedPath();
    if (event instanceof KeyboardEvent && event.key !== "Enter" && inputs > 0) return;
    if (event.type === "change" && !(inputTarget as Element).matches?.("select, [type=file]")) return;
    readChanged();
    inputs += 1;
    const parts = roots.all().flatMap((root) => [...root.children] as HTMLElement[]);
    const text = parts.map((part) => (part.checkVisibility() ? (part.innerText ?? "") : "")).join("\n");
    before = { text, words: unnumbered(fold(text)), spinners: spinners().map(nameOf) };
  }
  for (const name of ["pointerdown", "keydown", "change"]) addEventListener(name, onInput, true);

  function readChanged(): void {
    if (changed.size === 0) return;
    const { textOf } = view();
    const earlier = before.words;
    for (const element of changed) {
      if (!element.isConnected || (element.textContent?.length ?? 0) > 300) continue;
      const text = fold(textOf(element));
      const last = readings.get(element);
      if (text === last?.text) continue;
      const changes = last?.input === inputs ? last.changes + 1 : 1;
      readings.set(element, { text, changes, input: inputs });
      // A form with an empty place for its errors is no message.
      const holdsMessage = Boolean(element.querySelector(MESSAGES)?.textContent?.trim());
      const isMessage = faded.has(element) || holdsMessage || element.closest(MESSAGES) !== null;
      // A clock or a score is no message.
      if (changes > 4 || (text && last && unnumbered(text) === unnumbered(last.text))) {
        notices = notices.filter((notice) => notice.element !== element || notice.input !== inputs);
      } else if (/\p{L}/u.test(text) && (isMessage || (inputs > 0 && !earlier.includes(unnumbered(text))))) {
        notices = [...notices.slice(-30), { text, at: now(), element, isMessage, input: inputs }];
      }
    }
    changed.clear();
  }

  function note(node: Node | null): void {
    const element = node instanceof ShadowRoot ? node.host : node instanceof Text ? node.parentElement : node;
    if (!(element instanceof Element) || (changed.size >= 40 && !element.matches(MESSAGES))) return;
    if (changed.size === 0) later(readChanged, 50);
    changed.add(element);
  }
  const observer = new MutationObserver((records) => {
    if (document.readyState === "loading") return;
    for (const { type, target, addedNodes } of records) {
      if (type !== "childList") note(target);
      for (const node of addedNodes) note(node);
    }
  });
  function observe(root: Document | ShadowRoot): void {
    const attributeFilter = ["class", "style", "hidden", "open", "data-state"];
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter });
    for (const name of ["transitionend", "animationend", "toggle"]) {
      const onEnd = (event: Event): void => {
        if ((event as TransitionEvent).propertyName === "opacity") faded.add(event.target as Element);
        note(event.target as Node);
      };
      root.addEventListener(name, onEnd, true);
    }
  }
  observe(document);
  roots.onNew(observe);

  return {
    /** Whether the last key or press went to this element. */
    hadInput: (element: Element): boolean => inputTarget instanceof Node && element.contains(inputTarget),

    /** The messages since a time, and whatever else came up after the last input. */
    since(time: number): Notice[] {
      readChanged();
      const recent = notices.filter(({ at, isMessage, input }) => at >= time && (isMessage || input === inputs));
      if (recent.length === 0) return [];
      const shown = fold(view().textOf(document.documentElement));
      return recent
        .filter(({ text }, index) => recent.findLastIndex((other) => other.text.includes(text)) === index)
        .map(({ text, at }) => ({ text, at, isGone: !shown.includes(text) }));
    },

    progress(): Progress {
      const { textOf, isSeen } = view();
      const lines = linesOf(textOf(document.documentElement)).filter((line) => line.length < 120);
      const shares: Progress["shares"] = {};
      for (const line of lines) {
        const [, percent, done, all = 100] = SHARE.exec(line) ?? [];
        if (percent ?? done) shares[unnumbered(line)] = Number(percent ?? done) / Number(all);
      }
      const shown = spinners();
      for (const [index, bar] of shown.entries()) {
        const width = /^([\d.]+)%$/.exec(((bar.firstElementChild ?? bar) as HTMLElement).style?.width ?? "")?.[1];
        const value = bar.ariaValueNow
          ? Number(bar.ariaValueNow) / Number(bar.ariaValueMax ?? 100)
          : Number(width) / 100;
        const share = bar instanceof HTMLProgressElement ? bar.position : value;
        if (share >= 0) shares[`${nameOf(bar)} ${index}`] = share;
      }
      const earlier = new Set(linesOf(before.text).map(unnumbered));
      const isNew = (name: string): boolean =>
        shown.filter((each) => nameOf(each) === name).length > before.spinners.filter((each) => each === name).length;
      const signs = [
        ...shown.filter(isSeen).map(nameOf).filter(isNew),
        ...lines.filter((line) => BUSY_WORDS.test(line) && !earlier.has(unnumbered(line))).map(unnumbered),
      ];
      return { shares, signs: inputs > 0 ? signs.join() : "" };
    },
  };
}
