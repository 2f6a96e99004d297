export interface Hints {
  /** A CSS selector for each element that a role and a name may not identify, by its box: "x,y,width,height". */
  selectors: Record<string, string>;
  /** Things to act on that the accessibility tree leaves out. */
  extras: string[];
  /** The boxes whose words nobody can see. */
  unseen: string[];
}

export function gatherHints(): Hints {
  const hints: Hints = { selectors: {}, extras: [], unseen: [] };
  const view = window.__whetstone?.look();
  const legible = new Map<string, boolean>();
  const isSteady = (word: string): boolean =>
    /^[a-z][\w-]*$/i.test(word) && !/\d{3}|_\w*\d|^(css|sc|radix)-/.test(word);
  const isState = (word: string): boolean => /^(is-|has-)|active|selected|current|open|hover|focus/.test(word);
  const counts = new Map<string, number>();
  function countOf(selector: string): number {
    if (!counts.has(selector)) counts.set(selector, document.querySelectorAll(selector).length);
    return counts.get(selector) ?? 0;
  }
  const testIdOf = (element: Element): string | undefined => {
    const id = element.getAttribute("data-testid");
    return id ? `[data-testid=${JSON.stringify(id)}]` : isSteady(element.id) ? `#${element.id}` : undefined;
  };

  function iconOf(control: Element): string | undefined {
    if (!control.matches('button, a, [role="button"]') || control.textContent?.trim()) return undefined;
    const name = window.__whetstone?.iconIn(control);
    return name && `icon=${name}`;
  }

  function selectorOf(element: Element): string {
    const icon = !testIdOf(element) && iconOf(element);
    if (icon) return icon;
    const tag = element.localName;
    const classes = [...element.classList].filter((word) => isSteady(word) && !isState(word)).map((word) => `.${word}`);
    const attributes = [...element.attributes]
      .filter(({ name }) => !/state|value|checked|highlighted/.test(name) && !isState(name))
      .filter(({ name, value }) => /^(name|type|data-[a-z-]+)$/.test(name) && /^[\w#. -]{1,24}$/.test(value))
      .map(({ name, value }) => `[${name}="${value}"]`);
    const own = [testIdOf(element), ...classes, ...attributes, tag].filter((selector) => selector !== undefined);
    const unique = own.find((selector) => countOf(selector) === 1);
    if (unique) return unique;
    if (element.closest("li, tr") && classes[0]) return classes[0];
    const scope = element.parentElement?.closest("[id], [data-testid]");
    const prefix = scope && testIdOf(scope);
    const scoped = prefix ? own.map((selector) => `${prefix} ${selector}`) : own;
    const best = scoped.reduce((least, selector) => (countOf(selector) < countOf(least) ? selector : least));
    return countOf(best) === 1 ? best : `${best} >> nth=${[...document.querySelectorAll(best)].indexOf(element)}`;
  }

  const CONTROLS = 'button, a, input, select, textarea, [role], [onclick], [contenteditable="true"]';
  const hasPointer = (element: Element | null): boolean => !!element && getComputedStyle(element).cursor === "pointer";
  for (const element of [...document.querySelectorAll("body *")].slice(0, 4000)) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const isShown = width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
    const key = [x, y, width, height].map(Math.round).join();
    if (view && !legible.get(key) && element.checkVisibility() && element.textContent?.trim()) {
      legible.set(key, isShown ? view.isLegible(element) : view.textOf(element).trim() !== "");
    }
    if (!isShown) {
      if (element.matches('input[type="file"]')) hints.extras.push(`hidden file input ${selectorOf(element)}`);
      continue;
    }
    if (element.matches("canvas"))
      hints.extras.push(`canvas ${selectorOf(element)} ${Math.round(width)}x${Math.round(height)}`);
    const isControl = element.matches(CONTROLS) || (hasPointer(element) && !hasPointer(element.parentElement));
    const selector = isControl ? selectorOf(element) : testIdOf(element);
    if (selector && (isControl || !hints.selectors[key])) hints.selectors[key] = selector;
  }
  hints.unseen = [...legible].flatMap(([key, isLegible]) => (isLegible ? [] : key));
  const unseen = new Set<string>();
  for (const row of [...document.querySelectorAll("li, tr")].slice(0, 20).filter((item) => item.checkVisibility())) {
    for (const button of row.querySelectorAll(":scope > button, :scope > * > button")) {
      if (!button.checkVisibility({ visibilityProperty: true }))
        unseen.add(button.classList[0] ? `.${button.classList[0]}` : "button");
    }
  }
  if (unseen.size > 0)
    hints.extras.push(`hidden in rows, perhaps until hovered: ${[...unseen].slice(0, 4).join(", ")}`);
  hints.extras.splice(12);
  return hints;
}
