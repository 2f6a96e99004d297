// Paths here are relative to an app's folder and written with slashes, as git writes them.

/** The folders that hold a path, outermost first. */
export function parentsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join("/"));
}

/** Tests whether a path is one of `paths` or lies in one. */
export function isWithin(paths: readonly string[]): (path: string) => boolean {
  const given = new Set(paths);
  return (path) => given.has(path) || (given.size > 0 && parentsOf(path).some((folder) => given.has(folder)));
}

/** Tests whether a path is one of `paths`, lies in one or holds one, so that the two cannot both be files. */
export function collidesWith(paths: readonly string[]): (path: string) => boolean {
  const [isInside, folders] = [isWithin(paths), new Set(paths.flatMap(parentsOf))];
  return (path) => folders.has(path) || isInside(path);
}
