import type { ReactNode } from "react";
import { addressOf } from "../../src/domain/views/routes.ts";
import { useRun } from "../data/source.ts";
import { Link } from "./link.tsx";
import { Image } from "./picture.tsx";

/** A design run at a glance: each iteration's first screen and weighted score. */
export function Filmstrip(): ReactNode {
  const { rounds, roundInWorkspace } = useRun();
  return (
    <div className="filmstrip">
      {rounds.map(
        ({ number, pictures: [first], weightedScore, direction }) =>
          first && (
            <Link
              key={number}
              to={addressOf.round(number)}
              className={number === roundInWorkspace ? "kept" : undefined}
            >
              <Image file={first.file} alt={`Iteration ${number}`} />
              <b>{weightedScore?.toFixed(1)}</b> <small>{direction?.choice}</small>
            </Link>
          ),
      )}
    </div>
  );
}
