import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { defu } from "defu";
import { z } from "zod";
import { dropResetsIfOff, Role, Settings } from "../../domain/settings/settings.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { describeIssue, parseYaml } from "../../domain/util/yaml.ts";
import { type Invocation, platformFolder } from "../store/store.ts";
import { withPathsFrom } from "./setting-paths.ts";
import { readUserFile } from "./user-files.ts";

export type SettingsInput = Partial<Settings>;

/** Flags, then `--config`, then the user's own file, then defaults. Never a file that merely lies in a folder. */
export function loadSettings({ env, cwd }: Invocation, flags: SettingsInput, config?: string): Settings {
  const own = join(platformFolder(env, "config"), "whetstone.yaml");
  const base = existsSync(own) ? readSettingsFile(own) : {};
  return layered(flags, config === undefined ? {} : readSettingsFile(resolve(cwd, config)), base);
}

/** A run's own settings, changed by what the user gives on a resume. */
export function changeSettings(
  { cwd }: Invocation,
  settings: Settings,
  flags: SettingsInput,
  config?: string,
): Settings {
  return layered(flags, config === undefined ? {} : readSettingsFile(resolve(cwd, config)), settings);
}

function layered(flags: SettingsInput, config: SettingsInput, base: SettingsInput): Settings {
  const parsed = Settings.safeParse(defu(flags, config, base));
  if (!parsed.success) throw new UsageError(parsed.error.issues.map(describeIssue).join("\n"));
  const settings = parsed.data;
  for (const role of Role.options) {
    const own = settings.roles[role] ?? {};
    // A flag outranks a file, also where the file is more particular. A role's model given beside it stays.
    if (flags.model !== undefined && flags.roles?.[role]?.model === undefined) delete own.model;
  }
  return dropResetsIfOff(settings);
}

function readSettingsFile(file: string): SettingsInput {
  const text = readUserFile(file, "settings");
  parseYaml(text, Settings, file);
  // The validated value is full of defaults, which would hide the files beneath this one.
  return withPathsFrom(dirname(file), parseYaml(text, z.custom<SettingsInput>(), file));
}
