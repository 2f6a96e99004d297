// biome-ignore-all lint/performance/useDomNodeTextContent: what counts is the text that a person sees.
/** All that a control says about what it does. */
export interface ControlSigns {
  /** Its text, label, title and the like. */
  names: string[];
  /** Classes, ids, icon names, picture files and inline handlers. */
  markup: string[];
  /** Where it leads, if it is a plain link. */
  href?: string | undefined;
  /** What its form or its attributes would ask for. */
  addresses: string[];
  /** The method that a framework's attribute gives it. */
  method?: string | undefined;
  /** The options of the lists that it sets or submits. */
  choices: string[];
  /** The text of the dialog or short form around it. */
  question: string;
  place: "row" | "dialog" | "page";
  isTab: boolean;
  isIcon: boolean;
}

/** Reads the control that an element is, or is part of. A field speaks for the button that Enter would press. */
export function readControlSigns(element: Element): ControlSigns {
  const CONTROL =
    "a[href], area, button, input, select, textarea, summary, label, [onclick], [role=button], [role=link], [role=tab], [role^=menuitem], [role=option], [role=switch], [role=checkbox]";
  const host = (element.getRootNode() as Partial<ShadowRoot>).host;
  const control = (element.closest(CONTROL) ?? host ?? element) as HTMLInputElement;
  const form = control.form instanceof HTMLFormElement ? control.form : undefined;
  const isField = control.matches(
    "input:not([type=button], [type=submit], [type=reset], [type=image], [type=checkbox], [type=radio])",
  );
  const isButton = control.matches("button, input[type=button], input[type=submit], input[type=image]");
  const submits = form && (isField || (isButton && /submit|image/.test(control.type)));
  const submitter = isField
    ? form?.querySelector("button:not([type=button], [type=reset]), [type=submit], [type=image]")
    : undefined;
  const outer = [
    control,
    submitter,
    control.parentElement?.closest("a[href]"),
    host?.matches("[class], [icon]") && host.childElementCount <= 1 ? host : undefined,
  ].flatMap((one) => one ?? []);
  // Controls inside this one speak for themselves.
  const inner = outer
    .flatMap((one) => [...one.querySelectorAll("*")].slice(0, 30))
    .filter((one) => outer.includes(one.closest(CONTROL) ?? control) && !one.matches("option"));
  const parts = [...outer, ...inner];
  const attributes = (elements: Element[], wanted: RegExp) =>
    elements.flatMap((one) => [...one.attributes].filter(({ name }) => wanted.test(name)));
  const values = (elements: Element[], wanted: RegExp) => attributes(elements, wanted).map(({ value }) => value);
  const tidy = (texts: (string | null | undefined)[]) =>
    [...new Set(texts.map((text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 300)))].filter(Boolean);
  const drawn = (one: Element) =>
    ["::before", "::after"].map((side) =>
      /^"(.*)"$/.exec(getComputedStyle(one, side).content)?.[1]?.replace(/\p{Co}/gu, ""),
    );
  const fileOf = (address: string) => (address.includes("data:") ? "" : address.split("/").at(-1));

  // An icon font draws a picture in place of a word.
  const ligatures = inner.filter((one) => one.matches("[class*=material-icons], [class*=material-symbols], mat-icon"));
  const textOf = (one: Element) =>
    one.matches("select, textarea")
      ? ""
      : ligatures.reduce(
          (text, icon) => text.replace(icon.textContent ?? "", ""),
          (one as HTMLElement).innerText ?? one.textContent,
        );
  const names = tidy([
    ...outer.map(textOf),
    ...outer.map((one) =>
      one.matches("input:is([type=button], [type=submit], [type=image])") ? one.getAttribute("value") : "",
    ),
    ...[...(control.labels ?? [])].map((label) => label.innerText),
    ...values(
      parts,
      /^(aria-label|title|alt|placeholder|data-(bs-)?(original-)?title|data-tip|data-tooltip(-content)?)$/,
    ),
    ...values(outer, /^aria-labelledby$/).flatMap((ids) =>
      ids.split(" ").map((id) => document.getElementById(id)?.textContent),
    ),
    ...inner.filter((one) => one.matches("title, [hidden], .sr-only")).map((one) => one.textContent),
    ...parts.flatMap(drawn),
  ]);
  const scripts = [
    ...values(outer, /^(on(click|mousedown|change)|@click|x-on:click|ng-click|wire:click)/),
    ...values(outer, /^href$/).filter((href) => /^(javascript:|#[^/!])/i.test(href) && !/^#.*-.*-/.test(href)),
  ];
  const markup = tidy([
    ...values(parts, /^(class|id|name|icon|data-(icon|lucide|feather|action|testid|test|cy|role))$/).flatMap((value) =>
      // Utility classes such as "overflow-x-auto" and "hover:bg-destructive" say nothing about the control.
      value
        .split(/\s+/)
        .filter((name) => !/[:[]|^-?(overflow|translate|space|gap|inset|scale|border|divide)-/.test(name)),
    ),
    ...values(
      inner.filter((one) => one.matches("use")),
      /href$/,
    ).map(fileOf),
    ...values(parts, /^src$/).map(fileOf),
    ...parts.map((one) => fileOf(getComputedStyle(one).backgroundImage.replace(/^none$/, ""))),
    ...ligatures.map((one) => one.textContent),
    ...scripts.map((script) => script.replace(/classList\.\w+|remove(Attribute|Class|EventListener)/g, "")),
  ]);

  const link = outer
    .find((one) => one.matches("a[href], area[href]"))
    ?.getAttribute("href")
    ?.trim();
  const resolved = (address: string) => URL.parse(address, document.baseURI)?.href ?? [];
  const sent = (owner: HTMLFormElement) => {
    const url = URL.parse(values(outer, /^formaction$/)[0] ?? owner.getAttribute("action") ?? "", document.baseURI);
    for (const field of [
      ...owner.querySelectorAll<HTMLInputElement>("input[type=hidden][name]"),
      submitter ?? control,
    ]) {
      const [name, value] = [field.getAttribute("name"), field.getAttribute("value")];
      if (name && value) url?.searchParams.append(name, value);
    }
    return url?.href ?? [];
  };
  const lists = control.matches("select") ? [control] : submits ? [...form.querySelectorAll("select")] : [];
  const dialog = control.closest("dialog, [role=dialog], [role=alertdialog], [role=alert], .modal");
  const around = ((dialog ?? form) as HTMLElement | undefined)?.innerText ?? "";
  const { width, height } = control.getBoundingClientRect();
  // A row says more than its control does, which an entry of a menu does not.
  const letters = (one: Element) => (one.textContent ?? "").replace(/\P{L}/gu, "").length;
  const isRow = (one: Element) =>
    one.matches("tr, li, article, [role=row], [role=listitem]") ||
    [one.previousElementSibling, one.nextElementSibling].some(
      (other) => one.className && other?.localName === one.localName && other.className === one.className,
    );
  let row: Element | undefined;
  for (let one = control.parentElement, level = 0; one && !row && level < 5; one = one.parentElement, level++) {
    if (isRow(one) && letters(one) > letters(control)) row = one;
  }
  return {
    names,
    markup,
    href:
      link === undefined || /^(#?$|#!$|javascript:)/i.test(link) ? undefined : URL.parse(link, document.baseURI)?.href,
    addresses: [...values(outer, /^(data-)?(hx-get|url|href)$/).flatMap(resolved), submits ? sent(form) : []].flat(),
    method:
      values(outer, /^data-(turbo-)?method$/)[0] ??
      attributes(outer, /^(data-)?hx-(post|put|patch|delete)$/)[0]
        ?.name.split("-")
        .at(-1),
    choices: tidy(lists.flatMap((list) => [...list.querySelectorAll("option")].slice(0, 50).map(({ label }) => label))),
    question: dialog || around.length < 300 ? around.slice(0, 600) : "",
    place:
      row && !row.closest("nav, header, aside") && (!dialog || dialog.contains(row))
        ? "row"
        : dialog
          ? "dialog"
          : "page",
    isTab: control.matches("[role=tab], summary, [aria-haspopup=menu], [aria-haspopup=true]"),
    isIcon: width <= 64 && height <= 64 && !control.matches("input:not([type=image]), select, textarea"),
  };
}
