// biome-ignore-all lint/performance/useDomNodeTextContent: what counts is the text that a person sees.
export interface Control {
  /** The same for this control each time that its page is shown, and for its twins in other rows of a list. */
  key: string;
  /** The same for controls that are built alike, whatever their names. */
  family: string;
  familySize: number;
  name: string;
  kind: "button" | "link" | "choice" | "field" | "select" | "slider" | "area";
  /** A link's full address, unless it only runs a script. */
  href?: string;
  /** Part of what surrounds every page: a header, a menu, a footer. */
  frame: boolean;
  inDialog: boolean;
  /** A row, card or option that stands for a piece of data. */
  item: boolean;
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
  const { elements, handlers } = window.__sweep;
  const FIELD =
    "textarea, select, [contenteditable=true], [contenteditable=''], [role=combobox], input:not([type=hidden], [type=button], [type=submit], [type=reset], [type=image])";
  const BUTTON =
    "button, summary, [role=button], [role=tab], [role=menuitem], [role=link], input:is([type=button], [type=submit], [type=reset], [type=image])";
  const CHOICE =
    "input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio], [role=switch], [role=option], [role=menuitemradio], [role=menuitemcheckbox]";
  const DIALOG = "dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox]";
  const SUBMITS =
    /\b(add|create|save|submit|send|post|publish|update|sign|log|login|register|join|book|reserve|confirm|apply|next|continue|search|go|ok|done|start|generate|calculate|convert|check|subscribe|pay|place|invite|reply|comment|record|plus)\b|^\+$/i;

  const fold = (text?: string | null) => (text ?? "").replace(/\s+/g, " ").trim();
  const general = (text: string) => text.replace(/[\w-]*\d[\w-]*/g, "#");
  const shown = (element: Element) => element.checkVisibility({ visibilityProperty: true });
  const listens = (element: HTMLElement) => Boolean(element.onclick ?? element.onmousedown) || handlers.has(element);
  const nameOf = (element: HTMLElement): string => {
    const { labels, placeholder, value, type } = element as HTMLInputElement;
    const icon = element
      .querySelector("svg, i")
      ?.getAttribute("class")
      ?.match(/(?:lucide|fa|bi|icon)-([\w-]+)/)?.[1];
    const text = element.matches("select, textarea") ? "" : fold(element.innerText);
    const label = fold(element.getAttribute("aria-label"));
    const caption = element.matches("input") && /button|submit|reset/.test(type) ? value : "";
    const described = fold(labels?.[0]?.innerText) || element.title || element.querySelector("img")?.alt || placeholder;
    if (/\p{L}/u.test(text)) return text;
    if (text && icon && !label) return `${text} ${icon} icon`;
    return caption || fold(`${text} ${label}`) || described || (icon ? `${icon} icon` : element.id);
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
    if (element.matches("input:is(:not([type]), [type=text], [type=search])")) {
      const { form, readOnly } = element as HTMLInputElement;
      return readOnly || form?.querySelector("button:not([type=button]), [type=submit]") ? undefined : "field";
    }
    if (element.matches(`${FIELD}, label, html, body`) || element.closest(`${BUTTON}, a[href]`)) return undefined;
    if (element.hasAttribute("onclick")) return "area";
    const points = (box: Element | null) => box && getComputedStyle(box).cursor === "pointer";
    return points(element) && (listens(element) || !points(element.parentElement)) ? "area" : undefined;
  };
  const within = (root: Document | ShadowRoot): Element[] =>
    [...root.querySelectorAll("*")].flatMap((one) => (one.shadowRoot ? [one, ...within(one.shadowRoot)] : one));

  const page = general(location.pathname + (/^#!?\//.test(location.hash) ? location.hash.split("?")[0] : ""));
  const headings = [...document.querySelectorAll<HTMLElement>("h1, h2")].slice(0, 3).map((one) => one.innerText);
  const modal = document.querySelector(":modal");
  const controls = new Map<string, Control>();
  const sizes = new Map<string, number>();
  elements.clear();
  for (const element of within(document).slice(0, 20_000)) {
    if (!(element instanceof HTMLElement) || !shown(element)) continue;
    const kind = kindOf(element);
    if (!kind || element.closest("[inert], [aria-hidden=true]") || (modal && !modal.contains(element))) continue;
    const disabled = element.matches(":disabled, [aria-disabled=true]");
    const { width, height } = element.getBoundingClientRect();
    if (width < 3 || height < 3 || (!disabled && getComputedStyle(element).pointerEvents === "none")) continue;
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
      : "";
    const family = `${frame ? "" : page} ${kind} ${general(asks)} ${placeOf(opener)}${placeOf(element)}`;
    const form = fields[0]?.getAttribute("name") ?? fields[0]?.getAttribute("placeholder") ?? "";
    // Each step of a wizard has a Next of its own.
    const step = /^(next|continue)\b/i.test(name) ? general(headings.join()) : "";
    const address = href?.startsWith(location.origin) ? general(href.slice(location.origin.length)) : href;
    const identity = kind === "button" && !element.id.includes(":") ? general(element.id) : "";
    const key = address ?? [family, general(name), identity, general(form), step].join(" ");
    sizes.set(family, (sizes.get(family) ?? 0) + 1);

    const active = element.matches(
      "[aria-selected=true], [aria-pressed=true], [aria-current]:not([aria-current=false]), [role*=radio][aria-checked=true], [type=radio]:checked, [data-state=active], .active, .selected, .current, .is-active, li.active > *",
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
      item: element.matches("[role=option], [role=gridcell], tr, :has(h2, h3, h4, p)") || name.length > 40,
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
