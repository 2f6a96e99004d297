/**
 * Returns the page's text, joined both ways so that a secret is found across tags and in a cell beside another.
 * It also paints each of `covered` grey, glyph by glyph, which holds where a text runs out of its element's box.
 */
export function coverInText(covered: string[]): string {
  const name = "whetstone-secret";
  const nodes: Text[] = [];
  const roots: (Document | ShadowRoot)[] = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node instanceof Element && node.shadowRoot) roots.push(node.shadowRoot);
      if (node instanceof Text && !node.parentElement?.matches("script, style, noscript")) nodes.push(node);
    }
  }
  const texts = nodes.map(({ data }) => data);
  const whole = texts.join("");
  const place = (offset: number): [Text, number] => {
    let index = 0;
    let rest = offset;
    while (index < texts.length - 1 && rest > (texts[index]?.length ?? 0)) rest -= texts[index++]?.length ?? 0;
    return [nodes[index] as Text, rest];
  };
  const highlight = new Highlight();
  for (const secret of covered) {
    for (let at = whole.indexOf(secret); at >= 0; at = whole.indexOf(secret, at + secret.length)) {
      const range = new Range();
      const [first, afterFirst] = place(at + 1);
      range.setStart(first, afterFirst - 1);
      range.setEnd(...place(at + secret.length));
      highlight.add(range);
    }
  }
  CSS.highlights.delete(name);
  if (highlight.size > 0) {
    // A constructed sheet changes no element, and no content security policy refuses it.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`::highlight(${name}) { color: #808080; background: #808080; text-shadow: none }`);
    for (const root of roots)
      if (!root.adoptedStyleSheets.some(({ cssRules }) => cssRules[0]?.cssText.includes(name)))
        root.adoptedStyleSheets.push(sheet);
    CSS.highlights.set(name, highlight);
  }
  return `${whole}\0${texts.join("\n")}`;
}

export type NotedCanvas = HTMLCanvasElement & { __whetstoneTexts?: Set<string> };

/** Notes on each canvas the latest texts that were drawn on it, since its pixels cannot be searched. */
export function noteCanvasText(): void {
  const most = 2000;
  const { prototype } = CanvasRenderingContext2D;
  for (const method of ["fillText", "strokeText"] as const) {
    prototype[method] = new Proxy(prototype[method], {
      apply(draw, context: { canvas: NotedCanvas }, parts: unknown[]) {
        context.canvas.__whetstoneTexts ??= new Set();
        const texts = context.canvas.__whetstoneTexts.add(String(parts[0]));
        // A game draws a new score in each frame, so the shortest texts are the first to go.
        if (texts.size > most)
          context.canvas.__whetstoneTexts = new Set([...texts].sort((a, b) => b.length - a.length).slice(0, most / 2));
        return Reflect.apply(draw, context, parts);
      },
    });
  }
}
