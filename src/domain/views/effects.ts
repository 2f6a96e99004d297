import type { CheckResult } from "../checks/check.ts";
import type { Effects, Experiment } from "../checks/effects.ts";

/** What each experiment that a proof survived says of its check. */
export const EXPERIMENT_SHOWS: Record<Experiment, string> = {
  control: "fails without the action",
  "dropped-write": "fails when the write is dropped",
  "fresh-data": "fails on fresh data",
  "empty-browser": "holds in an empty browser",
};

/** What an action did, as a label and its items for each kind of effect that it had. */
export function effectsByKind(
  { requests, database, mails, ...lists }: Effects,
  withAnswers = false,
): [string, string[]][] {
  const kinds: [string, string[] | undefined][] = [
    ["errors", lists.errors],
    [
      "requests",
      requests?.map(({ method, path, status, answer }) =>
        [method, path, status, withAnswers && answer].filter(Boolean).join(" "),
      ),
    ],
    [
      "database",
      database?.map(({ table, added, removed }) =>
        [table, added && `+${added}`, removed && `-${removed}`].filter(Boolean).join(" "),
      ),
    ],
    ["browser storage", lists.storage],
    ["mail", mails?.map(({ to, subject }) => `${JSON.stringify(subject)} to ${to.join(" ")}`)],
    ["downloads", lists.downloads],
    ["page", lists.page],
  ];
  return kinds.flatMap(([label, items]): [string, string[]][] => (items ? [[label, items]] : []));
}

const SHOWN = { items: 3, characters: 60 };

/** A line for each proving action, short enough for a model to be told after every check. */
export function effectsText({ effects = [] }: CheckResult, { ofPage = true } = {}): string[] {
  const cut = (item: string): string =>
    [...item].length > SHOWN.characters ? `${[...item].slice(0, SHOWN.characters).join("")}…` : item;
  return effects.map((each) => {
    const parts = effectsByKind({ ...each, page: ofPage ? each.page : undefined }).map(
      ([label, items]) =>
        `${label}: ${items.slice(0, SHOWN.items).map(cut).join(", ")}${items.length > SHOWN.items ? ", …" : ""}`,
    );
    return `Step ${each.step}: ${[...(each.requests ? [] : ["no request"]), ...parts].join("; ")}`;
  });
}

export function survivedText(survived: Experiment[]): string | undefined {
  if (survived.length === 0) return undefined;
  return `The check ${new Intl.ListFormat("en-GB").format(survived.map((name) => EXPERIMENT_SHOWS[name]))}.`;
}
