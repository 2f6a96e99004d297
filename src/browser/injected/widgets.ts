/** What a field or an ARIA widget holds: its value, and then any other words that a person would give for it. */
export function valuesOf(node: Element): string[] {
  const textOf = (element: Element): string =>
    (window.__whetstone?.look().textOf(element) ?? element.textContent ?? "").trim();
  const NATIVE = "input:not([type=hidden]), textarea, select";
  const field = node instanceof HTMLLabelElement ? (node.control ?? node) : node;
  const role = field.role ?? "";
  const inside = (selector: string): Element[] =>
    [field, field.shadowRoot].flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])]);
  const toggled = (isOn: boolean): string[] => (isOn ? ["true", "on"] : ["false", "off"]);

  if (field instanceof HTMLSelectElement) return [field.value, field.selectedOptions[0]?.label ?? field.value];
  if (field instanceof HTMLInputElement && role === "switch") return toggled(field.checked);
  if (field.matches(NATIVE)) return [(field as HTMLInputElement).value];
  if (field.ariaValueNow ?? field.ariaValueText) {
    return [field.ariaValueNow, field.ariaValueText].filter((value) => value !== null);
  }
  if (field.ariaChecked) return field.ariaChecked === "mixed" ? ["mixed"] : toggled(field.ariaChecked === "true");
  if (["listbox", "radiogroup", "tablist"].includes(role)) {
    const chosen = inside("[aria-selected=true], [aria-checked=true], input:checked");
    const names = chosen.map((each) => each.ariaLabel ?? textOf((each as HTMLInputElement).labels?.[0] ?? each));
    return [
      names.join(", "),
      chosen.map((each) => each.getAttribute("data-value") ?? "").join(", ") || names.join(", "),
    ];
  }
  const own = "value" in field && field.value !== undefined ? String(field.value) : undefined;
  if (own !== undefined && !role) return [own];
  const [inner, another] = inside(NATIVE).filter((each) => each.checkVisibility() && each.ariaHidden !== "true");
  const typed = inner && !another ? (inner as HTMLInputElement).value : "";
  // An arrow that marks a list is no part of its value.
  const shown = role === "combobox" ? textOf(field).replace(/\s*[▾▼▴▲⌄]$/, "") : textOf(field);
  return typed ? [typed] : own ? [own, shown] : [shown];
}
