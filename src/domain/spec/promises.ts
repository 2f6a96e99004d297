import { type Criterion, criteriaOf, type Promised, type Spec } from "./spec.ts";
import { keepsInBrowser, promisesIn, saysDataLasts, showsAnAction, staysOnDevice, takesAnOpinion } from "./wording.ts";

/** What the run can tell about the app before anyone has seen it. */
export interface Circumstances {
  /** An app at a URL cannot be restarted. */
  canRestart: boolean;
  /** Someone else chose where their app keeps data, so only a criterion's words or marks can demand the server. */
  isGiven: boolean;
  /** A static site has nowhere to keep data but the browser. */
  isStatic: boolean;
  /** The spec that this one replaces. Its criteria may have been proved already, so they stay as they are. */
  previous?: Spec | undefined;
}

export const PROMISE_LABELS: Record<Promised, string> = {
  "stored-on-server": "stored on the server",
  "stored-in-browser": "stored in the browser",
  mailed: "mailed",
  downloaded: "downloaded",
  heard: "heard",
  "seen-by-another": "seen by another user",
};

/**
 * The spec with each new criterion held to its own words, however it was marked. Marks can add to what the words
 * promise, and cannot take from it.
 */
export function heldToItsWords(spec: Spec, circumstances: Circumstances): Spec {
  const { isStatic, isGiven, previous } = circumstances;
  const about = `${spec.overview}\n${spec.dataModel}`;
  const livesInBrowser = isStatic || (keepsInBrowser(about) && !promisesIn(about).includes("stored-on-server"));
  const known = new Map((previous ? criteriaOf(previous) : []).map(({ id, text }) => [id, text]));
  // The criteria of a given app are marked after they are recorded.
  const isNew = ({ id, text, source }: Criterion): boolean =>
    source !== "earlier" && (isGiven || known.get(id) !== text);
  const hold = <Group extends { criteria: Criterion[] }>(group: Group): Group => ({
    ...group,
    criteria: group.criteria.map((each) => (isNew(each) ? held(each, circumstances, livesInBrowser) : each)),
  });
  return { ...spec, features: spec.features.map(hold), ...(spec.contracts && { contracts: spec.contracts.map(hold) }) };
}

function held(criterion: Criterion, { canRestart, isGiven }: Circumstances, livesInBrowser: boolean): Criterion {
  const { text, kind, promises: marked = [], ...rest } = criterion;
  if (kind === "judged" && takesAnOpinion(text)) return criterion;

  const promises = new Set([...marked, ...promisesIn(text)]);
  const isPlaced = promises.has("stored-on-server") || promises.has("stored-in-browser");
  const keepsData = criterion.keepsData || isPlaced || saysDataLasts(text);
  if (keepsData && !isPlaced) {
    if (keepsInBrowser(text) || (livesInBrowser && !promises.has("seen-by-another"))) promises.add("stored-in-browser");
    else if (!isGiven && !staysOnDevice(text)) promises.add("stored-on-server");
  }
  if (promises.has("stored-on-server")) promises.delete("stored-in-browser");

  const needsAction = keepsData || promises.size > 0 || (kind === "content" && showsAnAction(text));
  return {
    ...rest,
    text,
    kind: needsAction ? "checked" : kind,
    keepsData: keepsData && canRestart,
    ...(promises.size > 0 && { promises: [...promises] }),
  };
}
