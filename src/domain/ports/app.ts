import type { Mail } from "../checks/mail.ts";
import type { ModelReply } from "../checks/steps.ts";
import type { Host } from "../settings/hosts.ts";

export interface PageRequest {
  /** `CONNECT` for a tunnel, whose contents are not looked into. */
  method: string;
  url: URL;
  headers: Record<string, string | string[] | undefined>;
  /** A digest of the answer, if a whole one came. */
  answer?: Promise<string | undefined>;
}

/** The browser runs outside the app's network, and reaches through this what the app itself can. */
export interface PageNetwork {
  /** The port on this machine's loopback that leads to a host, if the page may reach it. */
  portFor(host: Required<Host>): Promise<number | undefined>;
  /** Present where the page may reach nothing else, and told of each host that it was refused. */
  refuse?(host: Required<Host>): void;
  /** Told of all that the browser sends. */
  noteRequest?(request: PageRequest): void;
}

export interface StartOptions {
  /** With `false`, the services get no key for a model until their next start. */
  modelKey?: boolean | undefined;
}

/** One running instance of the app under test, with data of its own. */
export interface App {
  /** Where a person opens it. A check's `path` is resolved under this. */
  readonly url: string;
  /** Each service's URL by name. These and `url` are the app's origins, and they never change. */
  readonly services: Readonly<Record<string, string>>;
  /** Set where the harness runs the app. Its URLs are then those inside its network, and may not be the machine's. */
  readonly network?: PageNetwork | undefined;
  /** Set where the app may hold someone's real data: nothing is sent or used that says that it changes something. */
  readonly readOnly?: boolean;
  /** Stops and starts every service and keeps the data. Throws where the harness does not own the processes. */
  restart(options?: StartOptions): Promise<void>;
  /** Returns to freshly seeded data, where the app has a way to. */
  reset(): Promise<void>;
  /** Whether the browser has only read it since its data was fresh, so that a reset would make no difference. */
  isUnchanged?(): Promise<boolean>;
  /** Runs one read-only SQL query. Throws where the app names no database. */
  query(sql: string): Promise<Record<string, unknown>[]>;
  /** Scripts the replies of the app's own model until the next reset. Absent where the harness did not start the app. */
  scriptModel?(replies: readonly ModelReply[]): void;
  /** The mail that it has sent since the last reset, oldest first. Absent where the harness did not start the app. */
  readonly mails?: readonly Mail[];
  /** The end of what the services have printed since they last started. */
  logs(): string;
  /** Says so, if a service was ended since it last started for using too much memory, or the like. */
  breach?(): string | undefined;
  stop(): Promise<void>;
}

/** Starts separate instances of one version of an app. Each begins with fresh data; its caller stops it. */
export interface AppSource {
  /** How many instances may run at once without sharing data. */
  readonly capacity: number;
  /** Set where nothing puts the data back, so that each replay finds what the last one wrote. */
  readonly isNeverFresh?: boolean;
  launch(): Promise<App>;
}
