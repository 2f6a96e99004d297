import type { Locator, Page } from "playwright-core";

/** Gives an element the focus, or the field inside it, with the caret after what is there. */
export async function focusOn(element: Locator): Promise<void> {
  await element.evaluate((node: HTMLElement) => {
    const FIELDS = 'input:not([type=hidden]), textarea, [contenteditable]:not([contenteditable="false"])';
    const takesFocus = node.tabIndex >= 0 || node.hasAttribute("tabindex") || node.isContentEditable;
    const inner = [...(node.shadowRoot ?? node).querySelectorAll<HTMLElement>(FIELDS)];
    const isWrapper = !takesFocus && inner.length === 1 && !node.matches("body, html, main");
    const field = (node instanceof HTMLLabelElement ? node.control : isWrapper ? inner[0] : node) ?? node;
    const isFocused = field.matches(":focus");
    // A caret that the check has placed stays, and so does text that the app has selected.
    if (isFocused && (getSelection()?.type === "Range" || window.__whetstone?.notices.hadInput(field))) return;
    if (isFocused && (field as HTMLInputElement).selectionStart) return;
    window.focus();
    field.focus();
    if (field.isContentEditable) {
      getSelection()?.selectAllChildren(field);
      getSelection()?.collapseToEnd();
    } else if (field.matches("input:focus, textarea:focus")) {
      // Email and number fields have no setSelectionRange.
      getSelection()?.modify("move", "forward", "documentboundary");
    }
  });
}

/** Playwright knows only the keys of a US keyboard, and puts in any other character with no key events. */
export const isForeignKey = (key: string): boolean => /^\P{ASCII}$/u.test(key);

export async function typeText(page: Page, text: string): Promise<void> {
  if (![...text].some(isForeignKey)) return page.keyboard.type(text);
  const devtools = await page.context().newCDPSession(page);
  try {
    for (const key of text) {
      if (isForeignKey(key)) {
        await devtools.send("Input.dispatchKeyEvent", { type: "keyDown", key, text: key, unmodifiedText: key });
        await devtools.send("Input.dispatchKeyEvent", { type: "keyUp", key });
      } else {
        await page.keyboard.type(key);
      }
    }
  } finally {
    await devtools.detach().catch(() => {});
  }
}
