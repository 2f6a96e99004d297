import { z } from "zod";
import { secretsInUrl } from "../util/secret-rules.ts";
import { Mask } from "../util/secrets.ts";

/** Someone's existing app: a URL or a folder. */
export const Target = z.object({
  location: z.string(),
  /** For a folder: where its pages begin. */
  path: z.string().optional(),
  /** For a folder that is a package of a workspace: the top of that, which is copied whole. */
  workspace: z.string().optional(),
  /** The user's command that gives the app at a URL fresh data. */
  reset: z.string().optional(),
  /** What the app is for, where the criteria alone do not say. */
  about: z.string().optional(),
  allowWrites: z.boolean().optional(),
});
export type Target = z.infer<typeof Target>;

export const isUrl = ({ location }: Target): boolean => /^https?:\/\//i.test(location);

/** The folder that is copied in order to run the app. */
export const projectOf = ({ workspace, location }: Target): string => workspace ?? location;

/** For whatever is printed, since that may land in a CI log. */
export const shownLocation = (target: Target): string =>
  isUrl(target) ? new Mask().add(secretsInUrl(target.location)).text(target.location) : target.location;

/** An app at a URL may hold someone's real data, even on localhost. */
export const isReadOnly = (target: Target): boolean => isUrl(target) && !target.reset && !target.allowWrites;

/** Says why something was not done, and the flag that permits it. */
export const readOnlyNotice = (what: string): string => `${what}: the app is read-only here, without --allow-writes.`;

/** The heading of what was left for that reason. */
export const LEFT_ALONE = "Left alone without --allow-writes";

const READ_ONLY = `Only GET and HEAD were let through, unless a --login check sent more. Dialogs were declined, and \
whatever says that it changes something was left alone; --reset or --allow-writes permits all that. A GET that changes \
data without saying so cannot be told from a read.`;

/** What a result on this target cannot show, and the flag that changes that. */
export function caveatFor(target: Target): string | undefined {
  if (!isUrl(target) || target.reset) return undefined;
  const noFreshData = "There was no fresh data; --reset COMMAND supplies it.";
  return isReadOnly(target) ? `${noFreshData} ${READ_ONLY}` : noFreshData;
}
