import { type ReactNode, useEffect, useRef } from "react";
import { addressOf } from "../../src/domain/views/routes.ts";
import { useOption } from "../address.ts";
import { useSource } from "../data/source.ts";
import { Menu } from "../parts/menu.tsx";
import { Split } from "../parts/split.tsx";
import { Empty } from "../parts/states.tsx";
import { transcriptTitle } from "../words.ts";
import { Hits } from "./hits.tsx";
import { Transcript } from "./transcript.tsx";

export function Transcripts({ name, entry, sought }: { name?: string; entry?: number; sought?: string }): ReactNode {
  const { run, base } = useSource();
  const { transcripts } = run;
  const found = useOption("find");
  const phrase = sought ?? found;
  const box = useRef<HTMLInputElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the box follows the address, and appears with the first transcript
  useEffect(
    () => void (box.current && Object.assign(box.current, { value: phrase })),
    [phrase, transcripts.length > 0],
  );
  if (transcripts.length === 0) {
    return (
      <div className="sheet">
        <Empty title="There are no transcripts">Each conversation shows here as soon as it begins.</Empty>
      </div>
    );
  }
  const shown = sought
    ? undefined
    : name === undefined
      ? transcripts[0]
      : transcripts.find((each) => each.name === name);
  const transcript = shown ? (
    <Transcript key={shown.name} {...shown} asked={entry} sought={found} />
  ) : (
    <Empty title="There is no such transcript">Choose one from the list.</Empty>
  );
  return (
    <Split
      isMenu
      isChosen={Boolean(name ?? sought)}
      back={{ label: "All transcripts", to: addressOf.transcript() }}
      subject={name ?? sought ?? ""}
      panel={sought ? <Hits key={sought} sought={sought} /> : transcript}
    >
      <h2>Transcripts</h2>
      <search>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            const typed = String(new FormData(event.currentTarget).get("sought"));
            location.assign(`#${base}${addressOf.search(typed.trim())}`);
          }}
        >
          <input
            type="search"
            aria-label="Search all transcripts"
            placeholder="Text in any of them"
            required
            name="sought"
            ref={box}
          />
          <button type="submit">Search</button>
        </form>
      </search>
      <Menu
        of={transcripts}
        chosen={shown?.name}
        to={addressOf.transcript}
        titleOf={(each) => transcriptTitle(run, each)}
      />
    </Split>
  );
}
