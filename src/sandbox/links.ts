import { lstatSync, readlinkSync } from "node:fs";
import { isAbsolute, join, sep } from "node:path";

/** Where a path leads, and the symbolic links on the way there. */
export interface Resolved {
  real: string;
  links: string[];
}

const MOST_LINKS = 40;

/** Like `realpath`, but keeps each link that it follows. Gives nothing for a path that leads nowhere. */
export function resolveLinks(path: string): Resolved | undefined {
  const links: string[] = [];
  const rest = path.split(sep);
  let real: string = sep;
  try {
    for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
      const next = join(real, name);
      if (!lstatSync(next).isSymbolicLink()) {
        real = next;
        continue;
      }
      if (links.push(next) > MOST_LINKS) return undefined;
      const target = readlinkSync(next);
      if (isAbsolute(target)) real = sep;
      rest.unshift(...target.split(sep));
    }
    return { real, links };
  } catch {
    return undefined;
  }
}
