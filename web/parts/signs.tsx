import type { ReactNode } from "react";
import type { RunSummary } from "../../src/domain/state/status.ts";
import type { ShownStanding } from "../../src/domain/views/types.ts";
import { STANDING_WORDS } from "../words.ts";

export function Stamp({ outcome }: { outcome: RunSummary["outcome"] | "waiting" }): ReactNode {
  return <span className={`stamp is-${outcome}`}>{outcome}</span>;
}

/** Each standing has a shape as well as a colour. */
export function Sign({ cell }: { cell: ShownStanding }): ReactNode {
  return <span className={`sign is-${cell}`} aria-hidden="true" />;
}

export function Standing({ cell }: { cell: ShownStanding }): ReactNode {
  return (
    <span className="standing">
      <Sign cell={cell} />
      {STANDING_WORDS[cell]}
    </span>
  );
}
