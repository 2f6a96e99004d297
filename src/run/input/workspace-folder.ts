import { existsSync, mkdirSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { isInside } from "../../sandbox/mounts.ts";
import { type Invocation, storeFolder } from "../store/store.ts";

const FILLER = new Set("a an the for of to with and that my me i build make create want".split(" "));
const CHINESE_FILLER = /^(请|請|帮我|幫我|给我|給我|我想要?|我要|我需要|做|制作|创建|开发|搭建|写|设计)*一[个個款]/;

export function holdsFiles(dir: string): boolean {
  return existsSync(dir) && readdirSync(dir).some((name) => name !== ".DS_Store");
}

/** The folder given, or else a new one named for the brief. */
export function chooseWorkspace(invocation: Invocation, brief: string, given?: string): string {
  const dir = realPathOfNew(given === undefined ? freeName(invocation.cwd, brief) : resolve(invocation.cwd, given));
  if (existsSync(dir) && !statSync(dir).isDirectory())
    throw new UsageError(`${dir} is a file. Give --dir a new folder.`);
  const store = realPathOfNew(storeFolder(invocation));
  if (isInside(dir, store) || isInside(join(store, "runs"), dir)) {
    throw new UsageError(
      `The app's folder and the run store (${store}) must lie apart. Change --dir or WHETSTONE_HOME.`,
    );
  }
  return dir;
}

export function createWorkspace(dir: string): void {
  try {
    mkdirSync(dir, { recursive: true });
  } catch (error) {
    throw new UsageError(`${dir} cannot be created: ${messageOf(error)}. Give --dir a folder you can write.`);
  }
}

function freeName(cwd: string, brief: string): string {
  const words =
    brief
      .slice(0, 200)
      .toLowerCase()
      .replace(CHINESE_FILLER, "")
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const telling = words.filter((word) => !FILLER.has(word));
  // Where words have no spaces between them, each of these is a whole clause.
  const isUnspaced = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(telling[0] ?? "");
  const stem = [...telling.slice(0, isUnspaced ? 1 : 4).join("-")].slice(0, isUnspaced ? 16 : 40).join("") || "app";
  for (let count = 1; ; count++) {
    const dir = join(cwd, count > 1 ? `${stem}-${count}` : stem);
    if (!existsSync(dir)) return dir;
  }
}

function realPathOfNew(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathOfNew(dirname(path)), basename(path));
}
