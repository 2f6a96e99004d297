import { copyFile, lstat, mkdir, mkdtemp, readFile, readlink, realpath, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Repository } from "../domain/qa/repository.ts";
import type { Mask } from "../domain/util/secrets.ts";
import { isPlain, kindOf, readInside, remove, visitAll } from "./files.ts";
import { hasPrivateName, holdsCredential } from "./private-files.ts";
import { looksLikeData } from "./user-data.ts";
import { git, type Survey, split, type UserGit } from "./user-repository.ts";

const CONVENTION_FILES = ["AGENTS.md", "CLAUDE.md"];
const LONGEST_CONVENTIONS = 30_000;
const LARGEST_SCANNED_BYTES = 200_000_000;

/** What the user has told the run is secret. */
export interface KnownSecrets {
  mask: Mask;
  /** The real paths of the files that the secrets were read from. */
  files: string[];
}

export type Copy = Pick<Repository, "uncommitted" | "untracked" | "withheld" | "conventions"> & { files: string[] };

/**
 * Copies the user's work as it stands, without submodules. Local contents that are private stay behind: the copy
 * has such a file as it was last committed, or not at all.
 */
export async function copyRepository(user: UserGit, survey: Survey, secrets: KnownSecrets, to: string): Promise<Copy> {
  const top = join(survey.root, survey.prefix);
  const present = survey.files.filter((file) => isPlain(join(top, file)));
  const local = new Set([...survey.uncommitted, ...survey.hidden]);
  const doubtful = present.filter((file) => local.has(file));

  await mkdir(to, { recursive: true });
  const scratch = await mkdtemp(`${to}-committed-`);
  const withheld = new Set<string>();
  let files: string[];
  try {
    const committed = await checkOutCommitted(user, survey, doubtful, scratch);
    for (const file of doubtful) if (await isPrivate(file, survey, secrets, committed)) withheld.add(file);
    files = present.filter((file) => !withheld.has(file) || isPlain(join(committed, file)));
    for (const folder of new Set(files.map(dirname))) await mkdir(join(to, folder), { recursive: true });
    await visitAll(files, async (file) => {
      const [from, copy] = [join(withheld.has(file) ? committed : top, file), join(to, file)];
      await (kindOf(from) === "file" ? copyFile(from, copy) : symlink(await readlink(from), copy));
      return [];
    });
  } finally {
    await remove(scratch);
  }
  const taken = (list: string[]): string[] => list.filter((file) => !withheld.has(file));
  return {
    files,
    uncommitted: taken(survey.uncommitted),
    untracked: taken(survey.untracked),
    withheld: [...withheld],
    conventions: await conventionsOf(user, survey, withheld, to),
  };
}

/** Writes these files as the last commit has them, and returns the folder that stands for the copy's top. */
async function checkOutCommitted(user: UserGit, survey: Survey, files: string[], scratch: string): Promise<string> {
  const { root, prefix, head } = survey;
  const tree = join(await realpath(scratch), "tree");
  if (files.length === 0) return tree;
  const env = { GIT_INDEX_FILE: join(scratch, "index") };
  const plain = ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"];
  await git(user, root, [...plain, "read-tree", head], { env });
  const known = new Set(split(await git(user, root, [...plain, "ls-files", "-z"], { env })));
  const input = files.flatMap((file) => (known.has(prefix + file) ? `${prefix}${file}\0` : [])).join("");
  await git(user, root, [...plain, "checkout-index", `--prefix=${tree}/`, "-z", "--stdin"], { env, input });
  return join(tree, prefix);
}

async function isPrivate(file: string, survey: Survey, secrets: KnownSecrets, committed: string): Promise<boolean> {
  const path = join(survey.root, survey.prefix, file);
  const [now, before] = await Promise.all([bytesOf(path), bytesOf(join(committed, file))]);
  if (now && before?.equals(now)) return false;
  if (survey.hidden.includes(file) || hasPrivateName(file) || secrets.files.includes(path)) return true;
  if (looksLikeData(file, !before)) return true;
  // What is committed already is no news.
  const [text = "", earlier = ""] = [now?.toString("latin1"), before?.toString("latin1")];
  const known = new Set(earlier.split("\n"));
  const added = text.split("\n").filter((line) => !known.has(line));
  return holdsCredential(file, added.join("\n")) || secrets.mask.text(text, earlier) !== text;
}

async function bytesOf(path: string): Promise<Buffer | undefined> {
  const stats = await lstat(path).catch(() => undefined);
  return stats?.isFile() && stats.size <= LARGEST_SCANNED_BYTES ? readFile(path) : undefined;
}

async function conventionsOf(user: UserGit, survey: Survey, withheld: Set<string>, copy: string): Promise<string> {
  const { root, prefix, focus } = survey;
  const places = [...new Set(["", prefix || focus])].flatMap((folder) => CONVENTION_FILES.map((name) => folder + name));
  const read = (name: string): Promise<string | undefined> =>
    name.startsWith(prefix) && withheld.has(name.slice(prefix.length))
      ? readInside(copy, name.slice(prefix.length))
      : readInside(root, name);
  const texts = await Promise.all(places.map(async (name) => (await read(name))?.slice(0, LONGEST_CONVENTIONS)));
  const conventions = places.flatMap((name, index) =>
    texts[index] && texts.indexOf(texts[index]) === index ? `### ${name}\n\n${texts[index]}` : [],
  );
  const commits = await git(user, join(root, prefix), ["log", "--no-show-signature", "--format=- %s", "-8"]);
  return [...conventions, `### Latest commits\n\n${commits}`].join("\n\n");
}
