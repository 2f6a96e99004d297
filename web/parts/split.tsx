import { type ReactNode, useEffect, useRef } from "react";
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
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is for when the subject changes
  useEffect(() => {
    beside.current?.scrollTo(0, 0);
    if (list.current?.offsetParent)
      list.current.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    else beside.current?.focus();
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
