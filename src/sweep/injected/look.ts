// biome-ignore-all lint/performance/useDomNodeTextContent: what counts is the text that a person sees.
export interface Look {
  text: string;
  /** Nothing at all is shown. */
  blank: boolean;
  /** What a click can change without touching the DOM: the path, values, CSS-only state. */
  state: string;
}

export function look(): Look {
  const text = document.body?.innerText ?? "";
  const shown = [...document.querySelectorAll("body *")].filter((one) =>
    one.checkVisibility({ visibilityProperty: true }),
  );
  const paints = (element: Element) => {
    const { width, height } = element.getBoundingClientRect();
    if (width * height === 0) return false;
    const media = "img, svg, canvas, video, audio, iframe, object, embed, input, button, textarea, select";
    if (element.matches(media) || element.shadowRoot) return true;
    const { backgroundColor, backgroundImage } = getComputedStyle(element);
    return width < innerWidth * 0.9 && (backgroundImage !== "none" || backgroundColor !== "rgba(0, 0, 0, 0)");
  };
  const values = [...document.querySelectorAll("input")].map((input) => `${input.value}${input.checked}`);
  const notes = [...document.querySelectorAll("textarea, select")].map((field) => (field as HTMLTextAreaElement).value);
  const media = [...document.querySelectorAll<HTMLMediaElement>("audio, video")];
  return {
    text: text.slice(0, 200_000),
    blank: document.contentType === "text/html" && text.trim() === "" && !shown.some(paints),
    state: JSON.stringify([
      location.pathname + location.search,
      shown.length,
      values,
      notes,
      media.map((one) => [one.muted, one.volume, one.playbackRate, one.loop, one.paused && one.currentTime]),
      location.origin === "null" ? "" : [document.cookie, Object.entries(localStorage).join().length],
    ]),
  };
}

/** Whether the page shows a complaint, such as a form gives. */
export function complains(): boolean {
  const messages = [...document.querySelectorAll("[role=alert], [class*=error], [id*=error], [class*=invalid]")];
  return (
    document.querySelector("[aria-invalid=true]") !== null ||
    messages.some((one) => one.checkVisibility() && one.textContent?.trim())
  );
}

export interface Trace {
  /** The mark is in the page's text, outside forms and passing messages. */
  shown: boolean;
  /** It is in a row, card or list item. */
  listed: boolean;
  /** It is in the text at all. */
  anywhere: boolean;
  inField: boolean;
  /** Some field is marked as wrong. */
  invalid: boolean;
  stored: boolean;
}

/** Where text that the sweep typed has ended up. */
export function traceOf(marker: string): Trace {
  const holds = (text?: string | null) => (text ?? "").toLowerCase().includes(marker.toLowerCase());
  const passing = "[role=status], [role=alert], [aria-live], [class*=toast], [contenteditable], textarea, output";
  const places = [...document.querySelectorAll("body *")].filter(
    (element) =>
      [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && holds(node.textContent)) &&
      element.checkVisibility(),
  );
  // A list may announce its own changes, and is no passing message for that.
  const lasting = places.filter((one) => !one.closest(passing) || one.closest(":is(ul, ol, tbody)[aria-live] > *"));
  const kept = lasting.filter((one) => !one.closest("form, [class*=toast]"));
  const repeats = (element: Element | null, levels: number): boolean => {
    if (!element || levels === 0 || element === document.body) return false;
    const twin = (other: Element | null) =>
      other?.localName === element.localName && other.className === element.className && element.className !== "";
    const repeated = twin(element.previousElementSibling) || twin(element.nextElementSibling);
    return repeated || repeats(element.parentElement, levels - 1);
  };
  const seen = new WeakSet<object>();
  const inside = (value: unknown): boolean => {
    if (typeof value !== "object" || value === null) return typeof value === "string" && holds(value);
    return !ArrayBuffer.isView(value) && !seen.has(value) && !!seen.add(value) && Object.values(value).some(inside);
  };
  return {
    shown: kept.length > 0,
    anywhere: holds(document.body.textContent),
    invalid: document.querySelector("[aria-invalid=true], :user-invalid") !== null,
    listed: kept.some((element) => element.closest("li, tr, article") !== null || repeats(element, 6)),
    inField: [...document.querySelectorAll<HTMLInputElement>("input, textarea, [contenteditable]")].some((field) =>
      holds(field.value ?? field.textContent),
    ),
    stored: inside([{ ...localStorage }, { ...sessionStorage }, document.cookie, location.href, window.__sweep.stored]),
  };
}

/** How far the page scrolls sideways, and the outermost thing that sticks out. */
export function measureOverflow(): { pixels: number; culprit: string; drawn: boolean } {
  const root = document.documentElement;
  const clips = (element: Element) => getComputedStyle(element).overflowX !== "visible";
  const locked = [root, document.body].some((one) => one && /hidden|clip/.test(getComputedStyle(one).overflowX));
  const pixels = locked ? 0 : (document.scrollingElement ?? root).scrollWidth - root.clientWidth;
  const search = (parent: Element): Element | undefined => {
    for (const child of parent.children) {
      if (getComputedStyle(child).position === "fixed") continue;
      if (child.getBoundingClientRect().right + scrollX >= root.clientWidth + pixels - 1) return child;
      const inner = clips(child) ? undefined : search(child);
      if (inner) return inner;
    }
    return undefined;
  };
  const element = pixels > 0 ? (search(document.body) as HTMLElement | undefined) : undefined;
  const text = element?.innerText?.replace(/\s+/g, " ").trim().slice(0, 40);
  const drawn = [...document.querySelectorAll("svg, canvas")].some(
    (one) => one.getBoundingClientRect().width > root.clientWidth,
  );
  return { pixels, drawn, culprit: element ? `<${element.localName}>${text ? ` "${text}"` : ""}` : "some text" };
}

/** Whether the app has put anything where it would outlast a reload. */
export async function keepsAnything(): Promise<boolean> {
  const keys = [...Object.keys(localStorage), ...Object.keys(sessionStorage)];
  const files = await navigator.storage?.estimate();
  const own = keys.filter((key) => !key.startsWith("__whetstone") && key !== "theme");
  return (
    own.length > 0 ||
    document.cookie !== "" ||
    location.search !== "" ||
    Boolean(files?.usage) ||
    (await indexedDB.databases()).length > 0
  );
}
