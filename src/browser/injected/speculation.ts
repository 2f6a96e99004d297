/** Takes speculation rules out of a page before the browser acts on them, as what they fetch passes no route. */
export function dropSpeculationRules(): void {
  new MutationObserver(() => {
    for (const rules of document.querySelectorAll("script[type=speculationrules i]")) rules.remove();
  }).observe(document, { childList: true, subtree: true });
}
