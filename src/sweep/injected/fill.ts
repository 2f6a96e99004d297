// biome-ignore-all lint/performance/useDomNodeTextContent: what counts is the text that a person sees.
export interface Account {
  user: string;
  email: string;
  password: string;
}

/**
 * Gives plausible values to the fields that a control submits, or to the control itself if it is a field. Free text
 * carries `marker`, so that it can be recognised wherever the app shows or stores it. Says whether any text does.
 */
export async function fillIn({
  key,
  marker,
  account,
}: {
  key: string;
  marker: string;
  account: Account;
}): Promise<boolean> {
  const control = window.__sweep.elements.get(key);
  if (!control) return false;
  const pause = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));
  const day = (ahead: number) => new Date(Date.now() + ahead * 86_400_000).toISOString().slice(0, 10);
  const all = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)];

  const plausible = (field: HTMLInputElement): string => {
    const label = field.labels?.[0] ?? field.parentElement?.querySelector("label");
    const words = [field.type, field.name, field.id, label?.textContent, field.ariaLabel].join(" ");
    const hint = `${words} ${field.placeholder}`.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
    const later = /\b(end|until|to|out|return|due|deadline)\b/.test(hint);
    const date = /birth|\bdob\b/.test(hint) ? "1990-05-17" : day(later ? 12 : 9);
    const within = (value: string) =>
      field.max && value > field.max ? field.max : value < field.min ? field.min : value;
    if (field.type === "date") return within(date);
    if (field.type === "datetime-local") return within(`${date}T10:00`);
    if (field.type === "month") return date.slice(0, 7);
    if (field.type === "time") return within(later ? "15:00" : "14:00");
    if (field.type === "password") return account.password;
    if (field.type === "number") {
      const least = Number(field.min || 0);
      return String(Math.min(least >= 2 ? least : /year/.test(hint) ? 2020 : 2, Number(field.max || Infinity)));
    }
    if (field.matches("textarea")) return `${marker} is a short note, with enough words in it to pass for a real one.`;
    const guesses: [RegExp, string][] = [
      [/e-?mail|@/, account.email],
      [/\b(tel|phone|mobile)\b/, "2025550142"],
      [/\b(url|website|link)\b|https?:/, "https://example.com/"],
      [/card number/, "4242424242424242"],
      [/\b(cvc|cvv)\b/, "123"],
      [/mm ?\/ ?yy/, "12/39"],
      [/\b(zip|postal|postcode)\b/, "10001"],
      [/\b(price|amount|cost|budget|quantity|qty|age|salary|weight)\b(?! name)/, "20"],
      [/\bdate\b/, date],
      [/user ?name/, account.user],
    ];
    return (
      guesses.find(([pattern]) => pattern.test(hint))?.[1] ??
      (/decimal|numeric/.test(field.inputMode) || /^[\d.]+$/.test(field.value || field.placeholder) ? "2" : marker)
    );
  };
  // Frameworks watch the instance's own `value`, and miss a change that is made through it.
  const set = (field: HTMLElement, value: string) => {
    Reflect.set(Object.getPrototypeOf(field), "value", value, field);
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  };
  const pickFrom = async (opener: HTMLElement, options: string) => {
    opener.click();
    await pause(60);
    const offered = () => all(options).filter((one) => !one.matches(":disabled, [aria-disabled=true]"));
    const turn = async (way: string) => {
      all(`button[aria-label*="${way} month" i]`)[0]?.click();
      await pause(60);
    };
    // At the end of a month, too few days are left to book a stay.
    if (options.includes("grid") && offered().length < 5) {
      await turn("next");
      if (offered().length === 0) await turn("previous");
    }
    const open = offered();
    const first = opener === pickers[0] && pickers.length > 1;
    (options.includes("grid") ? (open.at(first ? -3 : -1) ?? open[0]) : open[0])?.click();
    await pause(60);
    if (opener.ariaExpanded !== "true") return;
    document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
    await pause(60);
  };

  const fields = window.__sweep.fields.get(control) ?? [control];
  const scope = control.closest("form, [role=dialog]");
  const pickers = [...(scope?.querySelectorAll<HTMLElement>("button[aria-haspopup=dialog]") ?? [])].filter(
    (one) =>
      !/\d/.test(one.innerText) && (/\b(date|day)/i.test(one.innerText) || one.querySelector("[class*=calendar]")),
  );
  let marked = false;
  for (const picker of pickers) await pickFrom(picker, "button[role=gridcell], [role=gridcell] button");
  for (const field of fields) {
    if (!field.isConnected || field.matches(":disabled, [readonly]")) continue;
    if (field instanceof HTMLSelectElement) {
      const other = [...field.options].find((option) => option.value && !option.disabled && !option.selected);
      if (other && (!field.value || field === control)) set(field, other.value);
    } else if (field.matches("button[role=combobox]")) {
      if (field.matches("[data-placeholder]") || /^(select|choose)/i.test(field.innerText)) {
        await pickFrom(field, "[role=option]");
      }
    } else if (field.isContentEditable) {
      field.focus();
      marked = document.execCommand("insertText", false, marker) || marked;
    } else if (field.matches("input, textarea")) {
      const input = field as HTMLInputElement;
      if (input.type === "radio") {
        if (!fields.some((one) => one.matches(":checked") && one.getAttribute("name") === input.name)) input.click();
      } else if (input.type === "checkbox") {
        const asked = input.required || /agree|accept|terms/i.test(input.labels?.[0]?.innerText ?? "");
        if (asked && !input.checked) input.click();
      } else if (!/file|range|color|week/.test(input.type)) {
        const value = plausible(input).slice(0, input.maxLength > 0 ? input.maxLength : undefined);
        const free = value.includes(marker);
        // What the app filled in is valid, so one changed text is enough to tell an edit.
        if (
          input.value &&
          input.value !== "0" &&
          (!free || marked || !/\p{L}{3}/u.test(input.value) || input.value.startsWith("#"))
        )
          continue;
        const filter = /\b(search|filter)/i.test(`${input.type} ${input.placeholder} ${input.ariaLabel}`);
        if (filter && fields.length > 1) continue;
        set(input, filter ? "a" : value);
        marked ||= free && !filter;
      }
    }
    await pause();
  }
  if (control.matches("input, textarea")) control.focus();
  return marked;
}

/** Picks the last of each row of like buttons in a control's form, which is seldom the one chosen from the start. */
export async function pickChips(key: string): Promise<void> {
  const control = window.__sweep.elements.get(key);
  const chips =
    "button[type=button], :not(form *):is(button), [role=radio], [role=checkbox], [type=checkbox], [class*=pointer]";
  const rows = new Map<Element | null | undefined, HTMLElement[]>();
  for (const chip of control?.closest("form, dialog, [role=dialog]")?.querySelectorAll<HTMLElement>(chips) ?? []) {
    if (chip.matches("label, :disabled, [aria-haspopup], [role=combobox], [role=tab]")) continue;
    const row = chip.matches("[role=radio], [role=checkbox], input")
      ? chip.parentElement?.parentElement
      : chip.parentElement;
    rows.set(row, [...(rows.get(row) ?? []), chip]);
  }
  for (const row of rows.values()) {
    const isChoice = row.length >= 3 || row.every((chip) => chip.matches("[role=radio], [role=checkbox]"));
    const chosen = row.some((chip) => chip.matches(":checked, [aria-checked=true], [aria-pressed=true]"));
    if (isChoice && !chosen && !row.some((chip) => chip === control)) row.at(-1)?.click();
    await new Promise((resolve) => setTimeout(resolve));
  }
}

/** Focuses the slider that was aimed at, and gives the key that moves it. */
export function grabSlider(): "ArrowLeft" | "ArrowRight" {
  const slider = window.__sweep.target as HTMLInputElement;
  slider.focus();
  const atEnd = (slider.ariaValueNow ?? slider.value) === (slider.ariaValueMax ?? (slider.max || "100"));
  return atEnd ? "ArrowLeft" : "ArrowRight";
}
