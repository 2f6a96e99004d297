/** Opens every shadow root, as a person sees into a closed one too, and keeps a list of them. */
export function watchShadowRoots() {
  const known = new Set<WeakRef<ShadowRoot>>();
  const listeners: ((root: ShadowRoot) => void)[] = [];
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, { ...options, mode: "open" });
    known.add(new WeakRef(root));
    for (const listener of listeners) listener(root);
    return root;
  };

  function all(): (Document | ShadowRoot)[] {
    for (const reference of known) if (!reference.deref()) known.delete(reference);
    return [document, ...[...known].flatMap((reference) => reference.deref() ?? [])];
  }
  return {
    /** The document and its shadow roots. */
    all,
    find: (selector: string): Element[] => all().flatMap((root) => [...root.querySelectorAll(selector)]),
    onNew: (listener: (root: ShadowRoot) => void): void => void listeners.push(listener),
  };
}
