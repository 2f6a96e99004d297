import type { ReactNode } from "react";
import { useRun } from "../data/source.ts";
import { roundName } from "../words.ts";

interface RoundChoiceProps {
  label: string;
  value: number;
  /** Offers what there was before the first round, as round 0. */
  withStart?: boolean;
  onChange(round: number): void;
}

export function RoundChoice({ label, value, withStart, onChange }: RoundChoiceProps): ReactNode {
  const run = useRun();
  return (
    <label className="inline">
      <span>{label}</span>
      <select value={value} onChange={({ target }) => onChange(Number(target.value))}>
        {withStart && <option value={0}>The start</option>}
        {run.rounds
          .filter(({ isBuilt }) => isBuilt)
          .map(({ number }) => (
            <option key={number} value={number}>
              {roundName(run, number)}
            </option>
          ))}
      </select>
    </label>
  );
}
