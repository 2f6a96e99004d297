import { accessSync, constants } from "node:fs";
import type { Temporary } from "./bounds/temporary.ts";
import type { Network } from "./network/network.ts";
import type { Command } from "./process.ts";

/** The folders that one confined process may use, besides the system's. */
export interface Access {
  /** Its HOME, which is writable. */
  home: string;
  writable?: string[];
  readable?: string[];
  /** With none it can reach nothing. */
  network?: Network;
  /** It may start a browser of its own, as a project's tests do. */
  browser?: boolean;
  /** Parts of those folders that it can neither read, change nor move. */
  hidden?: HiddenPath[];
  /** It gives each command a process group, as an agent or PostgreSQL does. Passing a bound then ends only a command. */
  runsCommands?: boolean;
  /** For a program that refuses to run as root. */
  notRoot?: boolean;
}

export interface HiddenPath {
  path: string;
  isFolder: boolean;
  /** Shown in its place, on a platform that can. A folder can be written, and a file cannot. */
  standIn: string;
  /** The folders that hold it within a writable one, outermost first. Moving one of them would move it too. */
  parents: string[];
}

/** A command that is ready to start, lifeline and all. */
export interface Jailed extends Command {
  temporary?: Temporary;
  /** Called once it has ended. */
  cleanUp?(): void;
}

/** Given what a process may use, returns how to rewrite its command so that it can use nothing else. */
export type Jail = (access: Access) => Promise<(command: Command) => Jailed>;

/** The id of the user and group that own nothing. */
export const NOBODY = 65534;

export const mustShedRoot = ({ notRoot }: Access): boolean => Boolean(notRoot) && process.getuid?.() === 0;

/** Whether it exists and this user may read it. Docker and sudo leave files about that only root may. */
export function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
