/** Remembers what this page copied. The real clipboard is shared by every check that runs at once. */
export function watchClipboard() {
  let copied = "";
  const { clipboard } = navigator;
  if (clipboard) {
    const [write, writeText] = [clipboard.write.bind(clipboard), clipboard.writeText.bind(clipboard)];
    clipboard.writeText = (text) => {
      copied = String(text);
      return writeText(text);
    };
    clipboard.write = async (items) => {
      const plain = await items.find((item) => item.types.includes("text/plain"))?.getType("text/plain");
      copied = (await plain?.text()) ?? "";
      return write(items);
    };
    clipboard.readText = async () => copied;
  }
  for (const name of ["copy", "cut"] as const) {
    addEventListener(name, (event) => {
      copied = event.clipboardData?.getData("text/plain") || String(getSelection());
    });
  }
  return { read: (): string => copied };
}
