import { resolve } from "node:path";
import type { Settings } from "../../domain/settings/settings.ts";

const PATHS = ["prompts", "assets", "appEnv", "login"] as const;
const NAMES_OR_PATHS = ["stack", "browser"] as const;
type Paths = Partial<Pick<Settings, (typeof PATHS | typeof NAMES_OR_PATHS)[number]>>;

/** Makes each path absolute, since a run may be resumed from any folder. */
export function withPathsFrom<Given extends Paths>(folder: string, given: Given): Given {
  const paths = [...PATHS, ...NAMES_OR_PATHS.filter((name) => String(given[name]).includes("/"))].flatMap((name) => {
    const path = given[name];
    return path && typeof path === "string" ? [[name, resolve(folder, path)]] : [];
  });
  return { ...given, ...Object.fromEntries(paths) };
}
