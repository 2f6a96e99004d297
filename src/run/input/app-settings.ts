import { readChecks } from "../../checks/files.ts";
import { type Login, StorageState, secretsInLogin } from "../../checks/login.ts";
import { servicesIn } from "../../domain/settings/service-addresses.ts";
import type { Settings } from "../../domain/settings/settings.ts";
import type { Target } from "../../domain/settings/target.ts";
import { secretsInUrl } from "../../domain/util/secret-rules.ts";
import { Mask } from "../../domain/util/secrets.ts";
import { parseYaml } from "../../domain/util/yaml.ts";
import { readEnvFile } from "./env-file.ts";
import { readUserFile } from "./user-files.ts";

/** These would lead the app out of what the harness gave it. */
const NEVER_PASSED = /^(PORT|HOST|DATA_DIR|HOME|PATH|ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL))$/;
/** The harness has a database and a mailbox of its own for these. */
const REPLACED = /^(DATABASE_URL|SMTP_(HOST|PORT|URL))$/;
/** The mailbox takes any login, and an app may not start without one. */
const MAILBOX_LOGIN = /^SMTP_(USER|PASS|PWD|LOGIN)/;

export interface AppSettings {
  environment: Record<string, string>;
  /** Where the services are that the user named as safe to write to, as HOST:PORT. */
  serviceHosts: string[];
  /** The names of the settings that lead to any other service. */
  withheld: string[];
  mask: Mask;
  login?: Login;
  /** What the user must hear before anything is spent. */
  warnings: string[];
}

/** What the user gives the app under test. A run stores only the files' paths, and reads them again on a resume. */
export async function readAppSettings(settings: Settings, target?: Pick<Target, "location">): Promise<AppSettings> {
  const { appEnv, login } = settings;
  const { values, skipped } = appEnv === undefined ? { values: {}, skipped: [] } : readEnvFile(appEnv);
  const { environment, serviceHosts, withheld } = withoutServices(values, settings.allowServices ?? []);
  const signIn = login === undefined ? undefined : await readLogin(login);
  const mask = new Mask(values).add(signIn ? secretsInLogin(signIn) : []).add(secretsInUrl(target?.location ?? ""));
  const files = (settings.allowServices ?? []).filter((name) => settings.sandbox && isOutsideFile(values[name] ?? ""));
  const exposed = mask.tooOrdinary.filter((name) => name in environment || !(name in values));
  const warnings = [
    skipped.length > 0 && `In ${appEnv}, these lines are not NAME=value and were skipped: ${skipped.join(", ")}.`,
    withheld.length > 0 &&
      `The app is not given these settings, which lead to a database, queue or mail server: ${withheld.join(", ")}. ` +
        `Tests create and delete data. If a service is safe to write to, name it: --allow-service ${withheld[0]}`,
    files.length > 0 &&
      `The sandbox shows the app no file outside its own folder, so these lead nowhere: ${files.join(", ")}. ` +
        "Give a path inside the app, such as ./test.db.",
    exposed.length > 0 &&
      `These secrets are too short or ordinary to mask without corrupting code: ${exposed.join(", ")}. ` +
        "If the app shows one, it can reach the model and the reports. Give each a longer, random value.",
  ].filter((warning) => warning !== false);
  return { environment, serviceHosts, withheld, mask, login: signIn, warnings };
}

function withoutServices(
  values: Record<string, string>,
  allowed: readonly string[],
): Pick<AppSettings, "environment" | "serviceHosts" | "withheld"> {
  const given = Object.entries(values).filter(([name]) => !NEVER_PASSED.test(name));
  const services = servicesIn(Object.fromEntries(given));
  const safe = services.filter(({ names: [address = ""] }) => allowed.includes(address));
  const passed = new Set([...allowed, ...safe.flatMap(({ names }) => names)]);
  const withheld = [...new Set(services.flatMap(({ names }) => names))].filter(
    (name) => !passed.has(name) && !MAILBOX_LOGIN.test(name),
  );
  const isPassed = (name: string): boolean => passed.has(name) || !(REPLACED.test(name) || withheld.includes(name));
  return {
    environment: Object.fromEntries(given.filter(([name]) => isPassed(name))),
    serviceHosts: [...new Set(safe.flatMap(({ hosts }) => hosts))],
    withheld,
  };
}

const isOutsideFile = (value: string): boolean => /^(file:\/*|sqlite3?:\/\/\/)?(\/|~|\.\.\/)/.test(value);

async function readLogin(file: string): Promise<Login> {
  const text = readUserFile(file, "login");
  if (/"cookies"\s*:/.test(text)) return { state: parseYaml(text, StorageState, file) };
  const { checks, setups } = await readChecks([file]);
  return { steps: checks.flatMap(({ check }) => [...(setups[check.use ?? ""] ?? []), ...check.steps]) };
}
