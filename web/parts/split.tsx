import { type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import { Link } from "./link.tsx";

interface SplitProps {
  /** What is open beside the list. On a narrow screen it takes the list's place. */
  panel: ReactNode;
  /** Changes when something else is opened. */
  subject: string;
  back: { label: string; to: string };
  /** The list is only a menu, and the panel is what there is to read. */
  isMenu?: boolean;
  /** False for a panel that only fills the room beside the list, and gives way to it on a narrow screen. */
  isChosen?: boolean;
  children: ReactNode;
}

export function Split({ panel, subject, back, isMenu, isChosen = Boolean(panel), children }: SplitProps): ReactNode {
  const [list, beside] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const lastChosen = useRef<HTMLElement | null>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is for when the subject changes
  useLayoutEffect(() => void beside.current?.scrollTo(0, 0), [subject]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is for when the subject changes
  useEffect(() => {
    const chosen = list.current?.querySelector<HTMLElement>("[aria-current]") ?? null;
    // The link that closed the panel has gone with it, and the keyboard goes back to where it came from.
    if (!isChosen) lastChosen.current?.focus();
    else if (list.current?.offsetParent) chosen?.scrollIntoView({ block: "nearest", inline: "nearest" });
    else if (!beside.current?.contains(document.activeElement))
      beside.current?.focus({ preventScroll: Boolean(isMenu) });
    lastChosen.current = isChosen ? chosen : null;
  }, [subject]);
  return (
    <div className={`split${isChosen ? " is-open" : ""}${isMenu ? " is-menu" : ""}`}>
      <div className="list" ref={list}>
        {children}
      </div>
      {panel && (
        <div className="panel" ref={beside} tabIndex={-1}>
          <Link className="back" to={back.to}>
            {back.label}
          </Link>
          {panel}
        </div>
      )}
    </div>
  );
}
