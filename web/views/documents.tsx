import type { ReactNode } from "react";
import { addressOf } from "../../src/domain/views/routes.ts";
import type { Listed } from "../../src/domain/views/types.ts";
import { useDetail, useRun } from "../data/source.ts";
import { Markdown } from "../parts/markdown.tsx";
import { Menu } from "../parts/menu.tsx";
import { Split } from "../parts/split.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { spelledOut } from "../words.ts";

export function Documents({ name }: { name?: string }): ReactNode {
  const { documents } = useRun();
  if (documents.length === 0) {
    return (
      <div className="sheet">
        <Empty title="There are no documents">
          The spec, contracts, handovers, reviews and handoffs show here as they are written.
        </Empty>
      </div>
    );
  }
  const shown = name === undefined ? documents[0] : documents.find((each) => each.name === name);
  return (
    <Split
      isMenu
      isChosen={name !== undefined}
      back={{ label: "All documents", to: addressOf.document() }}
      subject={name ?? ""}
      panel={
        shown ? (
          <Document key={shown.name} {...shown} />
        ) : (
          <Empty title="There is no such document">Choose one from the list.</Empty>
        )
      }
    >
      <h2>Documents</h2>
      <Menu of={documents} chosen={shown?.name} to={addressOf.document} />
    </Split>
  );
}

function Document({ name, size }: Listed): ReactNode {
  return (
    <>
      <h2 className="quiet">{spelledOut(name)}</h2>
      <Loaded query={useDetail("document", name, size)}>{(text) => <Markdown text={text} />}</Loaded>
    </>
  );
}
