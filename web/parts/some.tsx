import { type ReactNode, useState } from "react";

interface SomeProps<Item> {
  of: Item[];
  first: number;
  children(shown: Item[]): ReactNode;
}

/** The start of a long list, and a button for the rest. */
export function Some<Item>({ of: items, first, children }: SomeProps<Item>): ReactNode {
  const [isWhole, setWhole] = useState(false);
  if (isWhole || items.length <= first + 1) return children(items);
  return (
    <>
      {children(items.slice(0, first))}
      <button type="button" className="more" onClick={() => setWhole(true)}>
        Show all {items.length}
      </button>
    </>
  );
}
