import { spawnSync } from "node:child_process";
import { lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, relative } from "node:path";
import { type HiddenPath, type Jail, mustShedRoot, NOBODY } from "./access.ts";
import { temporaryMounts } from "./bounds/temporary.ts";
import { isInside, type View } from "./mounts.ts";
import { withLifeline } from "./process.ts";

const ISOLATION = "--unshare-user --unshare-pid --unshare-ipc --cap-drop ALL --new-session --die-with-parent".split(
  " ",
);
const TEMPORARY = ["/tmp", "/var/tmp", "/dev/shm"];
const NO_NETWORK = { prefix: [], flags: ["--unshare-net"] };
/** A second way to a process's own home. */
export const SHORT_HOME = "/own-home";

/** Linux: a new root that holds only what is listed, and a pid namespace that ends with the harness. */
export function bubblewrap(bwrap: string, view: View, temporaryMb: number): Jail {
  // Before version 0.7 only the monitor bounds these.
  const canSize = spawnSync(bwrap, ["--help"], { env: {}, encoding: "utf8" }).stdout?.includes("--size");
  const size = canSize ? ["--size", String(temporaryMb * 2 ** 20)] : [];
  const inMemory = ["--dev", "/dev", "--proc", "/proc", ...TEMPORARY.flatMap((folder) => [...size, "--tmpfs", folder])];
  const machine = [
    ...view.readable.map((path) => ({ path, flags: show(path) })),
    ...view.links.map((path) => ({ path, flags: link(path) })),
    ...view.hidden.map((path) => ({ path, flags: hide(path) })),
  ]
    // A later mount covers an earlier one, so a path comes after the folders that hold it.
    .sort((first, second) => first.path.length - second.path.length)
    .flatMap(({ flags }) => flags);

  const masks = view.hidden.map((path) => realpathSync(path)).filter((path) => statSync(path).isDirectory());

  return async (access) => {
    const { home, writable = [], readable = [], hidden = [] } = access;
    const own = [
      ...(mustShedRoot(access) ? ["--uid", String(NOBODY), "--gid", String(NOBODY)] : []),
      ...readable.flatMap((path) => ["--ro-bind", path, path]),
      ...[home, ...writable].flatMap((path) => ["--bind", path, path]),
      ...standIns(hidden, writable),
      ...["--bind", home, SHORT_HOME],
    ];
    const given = [home, ...readable, ...writable];
    // Each of these is a file system in memory, with no bound.
    const empty = ["/", "/dev", ...masks.filter((mask) => !given.some((path) => isInside(path, mask)))];
    const readOnly = empty.flatMap((path) => ["--remount-ro", path]);
    const shown = [...view.readable, ...given];
    const temporary = temporaryMounts(TEMPORARY.filter((folder) => !shown.some((path) => isInside(path, folder))));
    return (command) => {
      const entrance = access.network?.entrance ?? NO_NETWORK;
      // With the root read-only, a write outside these folders fails instead of vanishing later.
      const flags = [...ISOLATION, ...inMemory, ...machine, ...entrance.flags, ...own, ...readOnly];
      const argv = [...entrance.prefix, bwrap, ...flags, "--chdir", command.cwd, "--", ...withLifeline(command)];
      return { argv, cwd: "/", env: command.env, temporary };
    };
  };
}

function standIns(hidden: HiddenPath[], writable: string[]): string[] {
  const isWritable = (path: string): boolean => writable.some((folder) => isInside(folder, path));
  // A folder that is mounted on itself cannot be renamed or removed.
  const pinned = [...new Set(hidden.flatMap(({ parents }) => parents))].filter(isWritable);
  return [
    ...pinned.flatMap((folder) => ["--bind", folder, folder]),
    ...hidden.flatMap(({ path, standIn, isFolder }) => [
      isFolder && isWritable(path) ? "--bind" : "--ro-bind",
      standIn,
      path,
    ]),
  ];
}

function show(path: string): string[] {
  const isMergedIntoUsr = dirname(path) === "/" && lstatSync(path).isSymbolicLink();
  return isMergedIntoUsr ? link(path) : ["--ro-bind-try", path, path];
}

/** The copy is relative, because bubblewrap may follow it while the new root still lies in a subfolder. */
function link(path: string): string[] {
  const target = readlinkSync(path);
  return ["--symlink", isAbsolute(target) ? `${relative(dirname(path), "/") || "."}${target}` : target, path];
}

function hide(path: string): string[] {
  const place = lstatSync(path).isSymbolicLink() ? realpathSync(path) : path;
  return statSync(path).isDirectory() ? ["--tmpfs", place] : ["--dev-bind", "/dev/null", place];
}
