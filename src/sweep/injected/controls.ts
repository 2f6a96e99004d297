// biome-ignore-all lint/performance/useDomNodeTextContent: what counts is the text that a person sees.
export interface Control {
  /** The same for this control each time that its page is shown, and for its twins in other rows of a list. */
  key: string;
  /** The same for controls that are built alike, whatever their names. */
  family: string;
  familySize: number;
  name: string;
  kind: "button" | "link" | "choice" | "field" | "select" | "slider" | "area" | "canvas";
  /** A link's address, unless it only runs a script. */
  href?: string;
  /** Part of what surrounds every page: a header, a menu, a footer. */
  frame: boolean;
  inDialog: boolean;
  /** A row, card or option that stands for a piece of data. */
  item: boolean;
  /** One of the values of a list or a calendar, and so no control in its own right. */
  option: boolean;
  /** It has fields that it probably submits. */
  submits: boolean;
  asksPassword: boolean;
  /** The first thing in a header, which is usually the logo. */
  brand: boolean;
  disabled: boolean;
  /** It says that it is the current tab, page or option. */
  active: boolean;
}

/** Lists what a person could use now, and remembers each element under its key. */
export function listControls(): Control[] {
  const { elements, handlersOf } = window.__sweep;
  const FIELD =
    "textarea, select, [contenteditable=true], [contenteditable=''], [role=combobox], input:not([type=hidden], [type=button], [type=submit], [type=reset], [type=image])";
  const BUTTON =
    "button, summary, [role=button], [role=tab], [role=menuitem], [role=treeitem], [role=link], input:is([type=button], [type=submit], [type=reset], [type=image])";
  const CHOICE =
    "input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio], [role=switch], [role=option], [role=menuitemradio], [role=menuitemcheckbox]";
  const DIALOG = "dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox]";
  const CONTROL = `a[href], label, ${FIELD}, ${BUTTON}, ${CHOICE}`;
  const TYPED =
    "textarea, input:is(:not([type]), [type=text], [type=search], [type=number], [type=email], [type=url], [type=tel], [type=date])";
  /** The attributes by which a listener further out tells its controls apart. */
  const TAG = /^data-(action|act|tool|command|cmd|(bs-)?toggle|tab|target|href|id|view|page|mode|colou?r|value)$/;
  const SUBMITS =
    /\b(add|create|save|submit|send|post|publish|update|sign|log|login|register|join|book|reserve|confirm|apply|next|continue|search|go|ok|done|start|generate|calculate|convert|check|subscribe|pay|place|invite|reply|comment|record|plus)\b|^\+$/i;

  const fold = (text?: string | null) => (text ?? "").replace(/\s+/g, " ").trim();
  const general = (text: string) => text.replace(/[\w-]*\d[\w-]*/g, "#");
  const shown = (element: Element) => element.checkVisibility({ visibilityProperty: true });
  const listeners = new Map<EventTarget, boolean>();
  const listens = (node: EventTarget | null): boolean => {
    if (node && !listeners.has(node)) listeners.set(node, handlersOf(node).length > 0);
    return node !== null && listeners.get(node) === true;
  };
  const points = (box: Element | null) => box !== null && getComputedStyle(box).cursor === "pointer";
  const tagOf = (element: Element) => [...element.attributes].find(({ name }) => TAG.test(name))?.value;
  const isSmall = (element: Element) => {
    const { width, height } = element.getBoundingClientRect();
    return width < 3 || height < 3;
  };
  const nameOf = (element: HTMLElement): string => {
    const { labels, placeholder, value, type } = element as HTMLInputElement;
    const icon = window.__whetstone?.iconIn(element);
    const text = element.matches("select, textarea") ? "" : fold(element.innerText ?? element.textContent);
    const label = fold(element.getAttribute("aria-label"));
    const caption = element.matches("input") && /button|submit|reset/.test(type) ? value : "";
    const described = fold(labels?.[0]?.innerText) || element.title || element.querySelector("img")?.alt || placeholder;
    if (/\p{L}/u.test(text)) return text;
    if (text && icon && !label) return `${text} ${icon} icon`;
    return (
      caption || fold(`${text} ${label}`) || described || (icon ? `${icon} icon` : element.id || (tagOf(element) ?? ""))
    );
  };
  const placeOf = (element: Element | null): string =>
    element && element !== document.body ? `${placeOf(element.parentElement)}>${element.localName}` : "";
  const fieldsOf = (button: HTMLElement, name: string): Element[] => {
    const { form, type } = button as HTMLButtonElement;
    const within = (scope: Element) => [...scope.querySelectorAll(FIELD)].filter(shown);
    if (form && type === "submit") return within(form);
    if (!SUBMITS.test(name) || name.length > 40 || button.matches("[role=tab], [role=combobox], [aria-haspopup]"))
      return [];
    let scope = button.parentElement;
    for (let level = 0; scope && level < 5; level++, scope = scope.parentElement) {
      if (within(scope).length > 0 || scope.matches(`${DIALOG}, form, header, nav, li, tr`)) return within(scope);
    }
    return [];
  };
  const kindOf = (element: HTMLElement): Control["kind"] | undefined => {
    if (element.matches("a[href]")) return "link";
    if (element.matches(CHOICE)) return "choice";
    if (element.matches(BUTTON)) return "button";
    if (element.matches("select")) return "select";
    if (element.matches("[role=slider], input[type=range]")) return "slider";
    if (element.matches(TYPED)) {
      const { form, readOnly } = element as HTMLInputElement;
      return readOnly || form?.querySelector("button:not([type=button]), [type=submit]") ? undefined : "field";
    }
    if (element instanceof HTMLLabelElement) {
      // A styled switch or upload button is the label of an input that cannot be seen.
      const input = element.control;
      if (!input?.matches("[type=checkbox], [type=radio], [type=file]") || input.matches(":disabled")) return undefined;
      return shown(input) && !isSmall(input) ? undefined : "area";
    }
    if (element.matches(`${FIELD}, html, body`) || element.closest(CONTROL)) return undefined;
    if (element.matches("canvas") && listens(element)) return "canvas";
    return isArea(element) ? "area" : undefined;
  };
  const isArea = (element: HTMLElement): boolean => {
    const parent = element.parentElement;
    if (element.hasAttribute("onclick")) return true;
    if (points(element)) return listens(element) || !points(parent);
    if (listens(element)) {
      // A page's root, a backdrop or a toolbar listens on behalf of what is in it.
      const { width, height } = element.getBoundingClientRect();
      const children = [...element.children];
      const onlyHolds = children.length > 0 && children.every((child) => child.matches(CONTROL) || listens(child));
      // A window or a panel hears a press in order to come to the front, or to be dragged.
      const isPanel = element.querySelector(CONTROL) !== null && handlersOf(element, ["Click"]).length === 0;
      return !onlyHolds && !isPanel && !element.matches(DIALOG) && width * height < (innerWidth * innerHeight) / 2;
    }
    const isMarked = element.matches("[title], [tabindex='0']") || tagOf(element) !== undefined;
    const isCell =
      element.matches("li, td") ||
      element.className === element.nextElementSibling?.className ||
      element.className === element.previousElementSibling?.className;
    if (
      !(isMarked || (isCell && listens(parent) && element.matches("li, td, [class]"))) ||
      element.querySelector(CONTROL)
    )
      return false;
    for (let node: Node | null = parent; node; node = node.parentNode) if (listens(node)) return true;
    return false;
  };
  const within = (root: Document | ShadowRoot): Element[] =>
    [...root.querySelectorAll("*")].flatMap((one) => (one.shadowRoot ? [one, ...within(one.shadowRoot)] : one));

  const page = general(location.pathname + (/^#!?\/./.test(location.hash) ? location.hash.split("?")[0] : ""));
  const headings = [...document.querySelectorAll<HTMLElement>("h1, h2")].slice(0, 3).map((one) => one.innerText);
  const modal = document.querySelector(":modal");
  const controls = new Map<string, Control>();
  const sizes = new Map<string, number>();
  const variants = new Map<string, { signatures: string[]; parent: Element | null; first: string }>();
  /** Controls with one name, or none, are twins unless their code or their pictures differ, or they stand in one row. */
  const variantOf = (key: string, element: HTMLElement, name: string, item: boolean): number => {
    const known = variants.get(key) ?? { signatures: [], parent: element.parentElement, first: name };
    variants.set(key, known);
    const { signatures, parent, first } = known;
    const picture = name ? "" : element.querySelector("path, use, img, i")?.outerHTML.slice(0, 120);
    const numbered = !item && parent === element.parentElement && /\p{L}/u.test(name) && element.matches(BUTTON);
    const code = general(handlersOf(element).join().slice(0, 300));
    // What a named control's code quotes is mostly its row's data.
    const signature = [
      name ? code.replace(/(['"]).*?\1/g, "") : code,
      picture,
      numbered && name !== first && name,
    ].join();
    if (!signatures.includes(signature)) signatures.push(signature);
    return signatures.indexOf(signature);
  };
  elements.clear();
  window.__sweep.isListed = true;
  for (const element of within(document).slice(0, 20_000) as HTMLElement[]) {
    // A shape in a drawing is a control only if it has code of its own.
    if (!shown(element) || !(element instanceof HTMLElement || listens(element))) continue;
    const kind = kindOf(element);
    if (!kind || element.closest("[inert], [aria-hidden=true]") || (modal && !modal.contains(element))) continue;
    // The styles that switch off a link with this class may be on a site that cannot be reached.
    const disabled = element.matches(":disabled, [aria-disabled=true], a.disabled, li.disabled > a");
    if (isSmall(element) || (!disabled && getComputedStyle(element).pointerEvents === "none")) continue;
    // A button inside a link is one control to a person.
    const anchor = element.closest("a[href]");
    if (anchor && anchor !== element && fold(anchor.textContent) === fold(element.textContent)) continue;

    const name = nameOf(element).slice(0, 60);
    const fields = kind === "button" ? fieldsOf(element, name) : [];
    if (disabled && fields.length === 0) continue;
    const scripted = /^(#?$|#!$|javascript:)/.test(element.getAttribute("href")?.trim() ?? "");
    const href = element instanceof HTMLAnchorElement && !scripted ? element.href : undefined;
    const inDialog = element.closest(DIALOG) !== null;
    const frame = !inDialog && !element.closest("main, article") && !!element.closest("header, nav, footer, aside");
    // Every menu opens in the same place, so it is known by what opened it.
    const menu = element.closest("[role=menu], [role=listbox]")?.id;
    const opener = menu ? document.querySelector(`[aria-controls="${CSS.escape(menu)}"]`) : null;
    const asks = opener?.matches("[role=combobox]")
      ? fold(opener.parentElement?.querySelector("label")?.innerText)
      : fold(opener?.matches("[role=menuitem]") ? opener.textContent : "");
    const family = `${frame ? "" : page} ${kind} ${general(asks)} ${placeOf(opener)}${placeOf(element)}`;
    const form = fields[0]?.getAttribute("name") ?? fields[0]?.getAttribute("placeholder") ?? "";
    // Each step of a wizard has a Next of its own.
    const step = /^(next|continue)\b/i.test(name) ? general(headings.join()) : "";
    const address = href?.startsWith(location.origin) ? general(href.slice(location.origin.length)) : href;
    // A menu's entries, and React, make their ids up.
    const identity = kind === "button" && !menu && !/[:«]|^radix-|_r_/.test(element.id) ? general(element.id) : "";
    const option = element.matches("[role=option], [role=gridcell]");
    const item = option || element.matches("tr:not([role^=menuitem]), :has(h2, h3, h4, p)") || name.length > 40;
    const shared = [family, general(name), identity, general(form), step].join(" ");
    const key = address ?? `${shared} ${variantOf(shared, element, name, item)}`;
    sizes.set(family, (sizes.get(family) ?? 0) + 1);

    const active = element.matches(
      "[aria-selected=true], [aria-pressed=true], [aria-current]:not([aria-current=false]), [role*=radio][aria-checked=true], [type=radio]:checked, [data-state=active], .active, .selected, .current, .is-active, .is-selected, [data-active=true], [data-selected=true], li.active > *",
    );
    if (controls.has(key) && (active || !controls.get(key)?.active)) continue;
    elements.set(key, element);
    controls.set(key, {
      key,
      family,
      familySize: 0,
      name,
      kind,
      href,
      frame,
      inDialog,
      item,
      option,
      submits: fields.length > 0,
      asksPassword: fields.some((field) => field.matches("[type=password]")),
      brand: kind === "link" && element.closest("header, nav")?.querySelector("a, button") === element,
      disabled,
      active,
    });
    if (fields.length > 0) window.__sweep.fields.set(element, fields as HTMLElement[]);
  }
  return [...controls.values()].map((control) => ({ ...control, familySize: sizes.get(control.family) ?? 1 }));
}

/** Why some of the page's controls cannot be listed, if that is so. */
export function whyNotAllListed(): string | undefined {
  const holdsControls = (frame: HTMLIFrameElement) =>
    frame.checkVisibility() &&
    frame.contentDocument?.querySelector("a[href], button, input, select, canvas, [onclick]");
  if ([...document.querySelectorAll("iframe")].some(holdsControls)) return "the controls in an iframe were not tried";
  return document.querySelectorAll("*").length > 20_000 ? "only its first 20,000 elements were looked at" : undefined;
}

/** Brings a control into view and gives a point at which a click reaches it, unless something covers it. */
export async function aimAt(key: string): Promise<{ x: number; y: number } | undefined> {
  const element = window.__sweep.elements.get(key);
  if (!element?.isConnected || element.matches(":disabled, [aria-disabled=true]")) return undefined;
  window.__sweep.target = element;
  // The sweep follows a link in the tab that it has.
  if (element.matches("a[target=_blank]")) element.removeAttribute("target");
  const find = () => {
    const box = element.getClientRects()[0];
    for (const share of box ? [0.5, 0.15, 0.85] : []) {
      const point = box && { x: box.left + box.width * share, y: box.top + box.height * share };
      const hit: Element | null | undefined =
        point && (element.getRootNode() as Document).elementFromPoint(point.x, point.y);
      const inner: Element | null | undefined = hit?.closest("button, a[href], input");
      if (hit && element.contains(hit) && (!inner || inner.contains(element) || element.matches("a"))) return point;
    }
    return undefined;
  };
  if (find()) return find();
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  await new Promise(requestAnimationFrame);
  return find();
}
