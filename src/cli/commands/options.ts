import { type Command, InvalidArgumentError } from "commander";
import { HOST_ADVICE, parseHost } from "../../domain/settings/hosts.ts";

/** Adds a command that has `--json`, and examples in its help. */
export type Declare = (usage: string, summary: string, ...examples: string[]) => Command;

export function positive(text: string): number {
  const value = Number(text.replace(/^\$/, ""));
  if (!Number.isFinite(value) || value <= 0) throw new InvalidArgumentError("Give a number above 0.");
  return value;
}

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function hosts(text: string, earlier?: string[]): string[] {
  if (!parseHost(text)) throw new InvalidArgumentError(`${HOST_ADVICE}.`);
  return repeatable(text, earlier);
}

export function withMachineFlags(command: Command): Command {
  return command
    .option("--config <file>", "a YAML file of settings")
    .option("--app-env <file>", "the app's settings and secrets, as NAME=value lines")
    .option("--allow-host <host[:port]>", "a host that the agents and the app may reach; repeatable", hosts)
    .option(
      "--allow-service <name>",
      "a name in --app-env whose database, queue or mail server is safe to write to; repeatable",
      repeatable,
    )
    .option("--allow-origin <origin>", "another origin that the browser may visit; repeatable", repeatable)
    .option("--no-sandbox", "run unconfined; only for a machine that is already disposable");
}

/** What `--rounds` means differs by command, and a resume has no defaults. */
interface LimitsHelp {
  rounds: string;
  budget?: string;
}

export function withRunFlags(command: Command, help: LimitsHelp): Command {
  return withMachineFlags(
    command
      .option("--budget <usd>", help.budget ?? "the most that the run may spend in all (default: 50)", positive)
      .option("--rounds <n>", help.rounds, count)
      .option("--until <time>", 'when to have stopped: 07:00, 6h, "2027-01-31 07:00" or none')
      .option("--detach", "run on without the terminal")
      .option("--on-end <command>", "run this when the run ends or pauses, with its JSON on standard input")
      .option("--model <id>", "the model for every role")
      .option("--stall-timeout <seconds>", "how long a reply may bring nothing before it is retried", positive),
  );
}

export function withBriefFlags(command: Command, help: LimitsHelp): Command {
  return withRunFlags(
    command
      .option("--brief <file>", "read the brief from a file, or from standard input with -")
      .option("--dir <dir>", "a new folder for the app (default: one named for the brief), or a repository to change")
      .option("--assets <dir>", "a logo, photos, copy, brand rules or a sketch for the roles to use"),
    help,
  );
}

export const START_PATH = ["--path <path>", "for a folder: where its pages begin, such as /admin/"] as const;

export function withTargetFlags(command: Command): Command {
  return command
    .option(...START_PATH)
    .option("--reset <command>", "for a URL: a command that gives the app fresh data")
    .option("--login <file>", "start signed in: Playwright's storage state, or a check that signs in");
}

export const ALLOW_WRITES = [
  "--allow-writes",
  "for a URL: send writes, accept dialogs and press Delete, though it may hold real data",
] as const;
