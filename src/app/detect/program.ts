import { quote } from "shell-quote";
import type { Folder } from "./folder.ts";

/** One way to build a program and start it. */
export interface Way {
  /** For the user: "its production build". */
  label: string;
  build?: string[];
  /** It listens on `$PORT`. */
  start: string;
}

/** Something in a project that can be started. */
export interface Program {
  folder: Folder;
  /** For the user: "Vite with pnpm". */
  name: string;
  /** A front end has pages, and may call a server beside it. */
  side: "front" | "server";
  install: string[];
  /** Gives it the tables of an empty database. */
  migrate: string[];
  seed: string[];
  /** The best first. */
  ways: Way[];
  env: Record<string, string>;
  /** Where it listens when its developers start it. */
  usualPort?: number;
  path?: string;
  /** A server on the same machine to which it passes requests on. */
  proxiesTo?: string;
  postgres: boolean;
  tests: string[];
}

export const PRODUCTION = "its production build";
export const DEVELOPMENT = "its development server";

/** A path or a name from the project, as one word of a command. */
export const word = (text: string): string => (/^[\w@./:=-]+$/.test(text) ? text : quote([text]));

/** Runs a command in another folder. */
export const inFolder = (path: string, command: string): string =>
  path === "." ? command : `(cd ${word(path)} && ${command})`;

/** Text as it stands in a value of a manifest's `env`. */
export const literal = (text: string): string => text.replaceAll("$", "$$$$");
