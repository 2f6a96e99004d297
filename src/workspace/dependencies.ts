import { constants } from "node:fs";
import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { filesUnder, isDependencyFolder, kindOf } from "./files.ts";

/** The files in which a Python environment names its own place, or that of the code beside it. */
const NAMES_ITS_PLACE = /^(bin\/[^/]+|pyvenv\.cfg)$|\/site-packages\/([^/]+\.(pth|egg-link)|__editable__[^/]+\.py)$/;

/**
 * Gives a copy of some code the dependencies that are installed in `from`, so that its own install has nothing to fetch.
 * They are copied and not linked, since whoever works in one copy must not be able to change another.
 */
export async function copyDependencies(from: string, to: string, finalPlace = to, inside = ""): Promise<void> {
  for (const entry of await readdir(join(from, inside), { withFileTypes: true })) {
    if (!entry.isDirectory()) continue;
    const name = join(inside, entry.name);
    const [source, target] = [join(from, name), join(to, name)];
    if (!isDependencyFolder(source)) {
      if (kindOf(target) === "folder") await copyDependencies(from, to, finalPlace, name);
    } else if (kindOf(target) === "none") {
      const mode = constants.COPYFILE_FICLONE;
      await cp(source, target, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode });
      if (kindOf(join(target, "pyvenv.cfg")) === "file") await relocate(target, from, finalPlace);
    }
  }
}

async function relocate(environment: string, from: string, to: string): Promise<void> {
  for (const name of filesUnder(environment).filter((each) => NAMES_ITS_PLACE.test(each))) {
    const file = join(environment, name);
    const bytes = kindOf(file) === "file" ? await readFile(file) : Buffer.of();
    if (bytes.includes(from) && !bytes.includes(0)) await writeFile(file, bytes.toString().split(from).join(to));
  }
}
