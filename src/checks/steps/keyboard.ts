import type { Locator, Page } from "playwright-core";
import { evaluateOn } from "../../browser/targets/evaluate.ts";

/** Gives an element the focus, with the caret after what is there. For typing, its one field stands for a wrapper. */
export async function focusOn(element: Locator, isTyping: boolean): Promise<void> {
  await evaluateOn(
    element,
    (node, orInner) => {
      const FIELDS = 'input:not([type=hidden]), textarea, [contenteditable]:not([contenteditable="false"])';
      const takesFocus = node.tabIndex >= 0 || node.hasAttribute("tabindex") || node.isContentEditable;
      const inner = [...(node.shadowRoot ?? node).querySelectorAll<HTMLElement>(FIELDS)];
      const isWrapper = orInner && !takesFocus && inner.length === 1 && !node.matches("body, html, main");
      const field = (node instanceof HTMLLabelElement ? node.control : isWrapper ? inner[0] : node) ?? node;
      const selection = getSelection();
      const isFocused = field.matches(":focus");
      // A caret that the check or the app has placed stays, and so does a selection.
      let isPlaced = isFocused && Boolean((field as HTMLInputElement).selectionStart || selection?.type === "Range");
      if (field.isContentEditable && selection?.focusNode && field.contains(selection.focusNode)) {
        const lead = new Range();
        lead.setStart(field, 0);
        lead.setEnd(selection.focusNode, selection.focusOffset);
        isPlaced = !selection.isCollapsed || String(lead) !== "" || !field.textContent;
      }
      if (!isFocused) window.focus();
      field.focus();
      if (isPlaced || (isFocused && window.__whetstone?.notices.hadInput(field))) return;
      if (field.isContentEditable) {
        selection?.selectAllChildren(field);
        selection?.collapseToEnd();
      } else if (field.matches("input:focus, textarea:focus")) {
        // Email and number fields have no setSelectionRange.
        selection?.modify("move", "forward", "documentboundary");
      }
    },
    isTyping,
  );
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
