/** The folders that one confined process may use, besides the system's. */
export interface Access {
  /** Its HOME, which is writable. */
  home: string;
  writable?: string[];
  readable?: string[];
}

export interface Command {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/** Given what a process may use, returns how to rewrite its command so that it can use nothing else. */
export type Jail = (access: Access) => Promise<(command: Command) => Command>;
