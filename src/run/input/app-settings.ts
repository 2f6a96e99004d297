import { parse as parseEnv } from "dotenv";
import { readChecks } from "../../checks/files.ts";
import { type Login, StorageState } from "../../checks/login.ts";
import type { Settings } from "../../domain/settings/settings.ts";
import type { Target } from "../../domain/settings/target.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { Mask, tokensInUrl } from "../../domain/util/secrets.ts";
import { parseYaml } from "../../domain/util/yaml.ts";
import { readUserFile } from "./user-files.ts";

/** These would lead the app to the user's real data or real mail, or out of what the harness gave it. */
const NEVER_PASSED =
  /^(DATABASE_URL|SMTP_(HOST|PORT|URL)|PORT|HOST|DATA_DIR|HOME|PATH|ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL))$/;

export interface AppSettings {
  environment: Record<string, string>;
  mask: Mask;
  login?: Login;
}

/** What the user gives the app under test. A run stores only the files' paths, and reads them again on a resume. */
export async function readAppSettings({ appEnv, login }: Settings, target?: Target): Promise<AppSettings> {
  const given = appEnv === undefined ? {} : readEnvFile(appEnv);
  const environment = Object.fromEntries(Object.entries(given).filter(([name]) => !NEVER_PASSED.test(name)));
  const signIn = login === undefined ? undefined : await readLogin(login);
  const cookies = signIn && "state" in signIn ? signIn.state.cookies.filter(({ value }) => value.length >= 16) : [];
  const sessions = Object.fromEntries(cookies.map(({ name, value }) => [`LOGIN_TOKEN_${name}`, value]));
  return {
    environment,
    mask: new Mask({ ...given, ...sessions, ...tokensInUrl(target?.location ?? "") }),
    login: signIn,
  };
}

function readEnvFile(file: string): Record<string, string> {
  const values = parseEnv(readUserFile(file, "app-env"));
  if (Object.keys(values).length === 0) {
    throw new UsageError(`${file} is not a list of settings. Write each as NAME=value on a line of its own.`);
  }
  return values;
}

async function readLogin(file: string): Promise<Login> {
  const text = readUserFile(file, "login");
  if (/"cookies"\s*:/.test(text)) return { state: parseYaml(text, StorageState, file) };
  const { checks, setups } = await readChecks([file]);
  return { steps: checks.flatMap(({ check }) => [...(setups[check.use ?? ""] ?? []), ...check.steps]) };
}
