/** Does to the DOM what Chrome's translator does, and leaves the words as they are. */
export function translatePage(): void {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const texts: Text[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode as Text);
  for (const text of texts) {
    if (!window.__sweep.isTranslated(text, text.parentElement)) continue;
    text.replaceWith(Object.assign(document.createElement("font"), { textContent: text.data }));
  }
}
