/** What is on a clipboard, by media type: text as it is, and anything else in base64. */
export type Copied = Record<string, string>;

/** Stands in for the browser's clipboard, which every check that runs at once would share. */
export function fakeClipboard() {
  let copied: Copied = {};
  const isText = (type: string): boolean => !/^(image|audio|video)\//.test(type);
  const blobOf = (type: string, data: string): File =>
    new File(
      [isText(type) ? data : Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))],
      type.replace("/", "."),
      {
        type,
      },
    );
  async function keep(next: Copied): Promise<void> {
    copied = next;
    await window.__whetstoneCopied?.(next);
  }

  const { clipboard } = navigator;
  if (clipboard) {
    clipboard.writeText = async (text) => void keep({ "text/plain": String(text) });
    clipboard.readText = async () => copied["text/plain"] ?? "";
    clipboard.write = async ([item]) => {
      const next: Copied = {};
      for (const type of item?.types ?? []) {
        const blob = await (item as ClipboardItem).getType(type);
        const bytes = async (): Promise<string> =>
          Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join("");
        next[type] = isText(type) ? await blob.text() : btoa(await bytes());
      }
      void keep(next);
    };
    clipboard.read = async () => {
      const blobs = Object.entries(copied).map(([type, data]) => [type, blobOf(type, data)]);
      return blobs.length > 0 ? [new ClipboardItem(Object.fromEntries(blobs))] : [];
    };
  }

  function selected(): Copied | undefined {
    const selection = getSelection();
    const text = String(selection ?? "");
    if (!selection || !text) return undefined;
    if (selection.isCollapsed) return { "text/plain": text }; // It lies in a field.
    const holder = document.implementation.createHTMLDocument().body;
    holder.append(selection.getRangeAt(0).cloneContents());
    return { "text/plain": text, "text/html": holder.innerHTML };
  }

  function onCopy(event: ClipboardEvent): void {
    const data = event.clipboardData;
    if (!event.isTrusted || !data) return;
    const [selection, written]: [Copied | undefined, Copied] = [selected(), {}];
    const setData = data.setData.bind(data);
    data.setData = (type, value) => {
      written[/^text$/i.test(type) ? "text/plain" : type] = String(value);
      setData(type, value);
    };
    // Only when the page's own listeners have run is it known which of the two counts.
    setTimeout(() => {
      const next = event.defaultPrevented ? written : selection;
      if (next && Object.keys(next).length > 0) void keep(next);
    });
  }

  function onPaste(event: ClipboardEvent): void {
    if (!event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const [target] = event.composedPath() as HTMLElement[];
    const data = new DataTransfer();
    for (const [type, value] of Object.entries(copied)) {
      if (isText(type)) data.setData(type, value);
      else data.items.add(blobOf(type, value));
    }
    const how = { bubbles: true, cancelable: true, composed: true };
    if (!target?.dispatchEvent(new ClipboardEvent("paste", { ...how, clipboardData: data }))) return;
    const { "text/plain": text = "", "text/html": html } = copied;
    const input = {
      ...how,
      inputType: "insertFromPaste",
      ...(target.isContentEditable ? { dataTransfer: data } : { data: text }),
    };
    if (!target.dispatchEvent(new InputEvent("beforeinput", input))) return;
    if (html && target.isContentEditable) document.execCommand("insertHTML", false, html);
    else if (text) document.execCommand("insertText", false, text);
  }

  addEventListener("copy", onCopy, true);
  addEventListener("cut", onCopy, true);
  addEventListener("paste", onPaste, true);
  return {
    read: (): string => copied["text/plain"] ?? "",
    /** Takes what another page of the same check copied. */
    set(next: Copied): void {
      copied = next;
    },
  };
}
