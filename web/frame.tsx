import { type ReactNode, useEffect, useRef } from "react";
import { addressOf } from "../src/domain/views/routes.ts";
import type { RunContents } from "../src/domain/views/types.ts";
import { UnseenRefusals } from "./actions/action.tsx";
import { RunActions } from "./actions/run-actions.tsx";
import { useScrollOf } from "./address.ts";
import { useSource } from "./data/source.ts";
import { Link } from "./parts/link.tsx";
import { Stamp } from "./parts/signs.tsx";
import { Problem } from "./parts/states.tsx";
import { isDesign, titleOf } from "./words.ts";

interface FrameProps {
  title: string;
  menu?: ReactNode;
  /** A report has no other runs to go to. */
  isReport?: boolean;
  children: ReactNode;
}

export function Frame({ title, menu, isReport, children }: FrameProps): ReactNode {
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = `${title} · Whetstone`;
  }, [title]);
  return (
    <div className="frame">
      <header className="rail on-stone">
        <button type="button" className="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <p className="maker">Whetstone</p>
        {menu}
        {!isReport && (
          <div className="all-runs">
            <a href="#/new" aria-current={title === "New build" ? "page" : undefined}>
              New build
            </a>
            <a href="#/" aria-current={title === "All runs" ? "page" : undefined}>
              All runs
            </a>
          </div>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        {children}
        <UnseenRefusals />
      </main>
    </div>
  );
}

interface Section {
  label: string;
  address: string;
  /** The first parts of the addresses that belong to it. */
  views: (string | undefined)[];
  alarms?: number;
}

function sectionsOf(run: RunContents): Section[] {
  const blocking = run.findings.filter(({ state }) => state === "blocking").length;
  const tested: Section[] = [
    {
      label: "Criteria",
      address: addressOf.criterion(),
      views: ["criteria"],
      alarms: run.overview.summary.criteria.failed,
    },
    { label: "Findings", address: addressOf.finding(), views: ["findings"], alarms: blocking },
  ];
  return [
    { label: "Overview", address: addressOf.overview(), views: [undefined] },
    ...(isDesign(run) ? [] : tested),
    { label: isDesign(run) ? "Gallery" : "Rounds", address: addressOf.round(), views: ["rounds", "compare"] },
    ...(run.isTestOnly ? [] : [{ label: "Changes", address: addressOf.changes(), views: ["changes"] }]),
    { label: "Documents", address: addressOf.document(), views: ["documents", "plan"] },
    { label: "Transcripts", address: addressOf.transcript(), views: ["transcripts", "search"] },
  ];
}

export function RunFrame({
  address,
  error,
  children,
}: {
  address: string[];
  error?: Error | null;
  children: ReactNode;
}): ReactNode {
  const { run, report } = useSource();
  const { summary } = run.overview;
  const sections = sectionsOf(run);
  const current = sections.find(({ views }) => views.includes(address[0]));
  // Choosing another cell or finding, or typing a search, must not move the list that it is done in.
  const page = ["criteria", "findings", "search"].includes(address[0] ?? "")
    ? address[0]
    : address.slice(0, 2).join("/");
  useScrollOf(page);

  const menu = (
    <nav aria-label="This run">
      {sections.map((section) => (
        <Link key={section.label} to={section.address} aria-current={section === current ? "page" : undefined}>
          {section.label}
          {section.alarms ? <span className="alarms">{section.alarms}</span> : null}
        </Link>
      ))}
    </nav>
  );
  return (
    <Frame
      title={`${current?.label ?? "Not found"} · ${titleOf(run)} (${summary.outcome})`}
      menu={menu}
      isReport={report !== undefined}
    >
      <div className="masthead on-stone">
        <h1>{titleOf(run)}</h1>
        <span role="status">
          <Stamp outcome={run.isWaiting ? "waiting" : summary.outcome} />
        </span>
        <RunActions view={address[0]} />
      </div>
      {error && <Problem error={error} />}
      {children}
    </Frame>
  );
}
