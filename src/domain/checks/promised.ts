import type { Criterion, Promised } from "../spec/spec.ts";
import { isMarked } from "./action-groups.ts";
import { type Expectation, isAction, isExpectation, type Step } from "./steps.ts";

const TEXT_FILE = /\.(csv|tsv|json|txt|md|ics|svg|html|xml|ya?ml)$/i;

const does = (step: Step, name: string): boolean => isAction(step) && step.do === name;
const loadsPage = (step: Step): boolean => does(step, "reload") || does(step, "goto");
const expects = (step: Step, ...names: Expectation["expect"][]): boolean =>
  isExpectation(step) && names.includes(step.expect);
const affirms = (step: Step): boolean => isExpectation(step) && !step.not;
const hasAny = (step: Step, ...fields: string[]): boolean =>
  Object.entries(step).some(([field, value]) => fields.includes(field) && value !== undefined && value !== "");
const readsContents = (step: Step): boolean => hasAny(step, "equals", "contains", "matches", "above", "below");

const findsMail = (step: Step): boolean =>
  does(step, "mail") ||
  (expects(step, "mail") && affirms(step) && (hasAny(step, "to", "subject") || readsContents(step)));

/** An empty file has the right name too, so text must be read. */
const findsDownload = (step: Step): boolean =>
  isExpectation(step) &&
  step.expect === "download" &&
  affirms(step) &&
  (readsContents(step) || (step.name !== undefined && !TEXT_FILE.test(step.name)));

/** Whether the check opens or uploads a file that it downloaded, and then expects something. */
const usesDownload = (steps: readonly Step[]): boolean =>
  steps
    .slice(0, Math.max(0, steps.findLastIndex(affirms)))
    .some((step) => does(step, "open") || (does(step, "upload") && hasAny(step, "download")));

/** Whether, after the proof, someone who did not perform it expects something. */
function anotherLooks(steps: readonly Step[]): boolean {
  let [user, actor]: [string, string | undefined] = ["main", undefined];
  return steps.some((step) => {
    if (isAction(step) && step.do === "user") user = step.name;
    if (isMarked(step)) actor ??= user;
    return actor !== undefined && user !== actor && isExpectation(step) && !expects(step, "no-errors", "url", "sql");
  });
}

/** Why these steps do not read the outcome that the criterion promises; nothing when they do. */
export function whyOutcomeUnread(
  { id, promises = [], keepsData }: Criterion,
  steps: readonly Step[],
): string | undefined {
  const after = steps.slice(steps.findIndex(isMarked));
  // To show that something stops, a check first finds it and then finds it gone.
  const reads = (finds: (step: Step) => boolean, ...kinds: Expectation["expect"][]): boolean =>
    after.some(finds) || (steps.some(finds) && after.some((step) => expects(step, ...kinds) && !finds(step)));
  const lacks: Record<Promised, string | false> = {
    // Where there is a restart, it empties the browser's storage.
    "stored-on-server":
      !keepsData &&
      !anotherLooks(steps) &&
      !after.some((step) => expects(step, "json", "sql")) &&
      "data stored on the server, so read it after the proof as another `user`, or through the API",
    "stored-in-browser":
      !keepsData &&
      !after.slice(0, Math.max(0, after.findLastIndex(isExpectation))).some(loadsPage) &&
      "data stored in the browser, so reload after the proof and expect it again",
    mailed:
      !reads(findsMail, "mail") && "a mail, so expect `mail` after the proof, with its recipient, subject or text",
    downloaded:
      !reads(findsDownload, "download") &&
      !usesDownload(after) &&
      "a download, so expect `download` after the proof, with what the file holds",
    heard:
      !reads((step) => expects(step, "sound", "tempo") && affirms(step), "sound", "silence") &&
      "a sound, so expect `sound` after the proof",
    "seen-by-another":
      !anotherLooks(steps) && "that another user sees it, so change `user` after the proof and expect it there",
  };
  const lack = promises.map((promised) => lacks[promised]).find(Boolean);
  return lack ? `${id} promises ${lack}` : undefined;
}
