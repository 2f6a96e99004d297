import type { Socket } from "node:net";

/** What a bubblewrap command needs in order to run in a namespace: a command before it, and flags of its own. */
export interface Entrance {
  prefix: string[];
  flags: string[];
}

/** The network that the processes of one agent, one install or one app instance share. */
export interface Network {
  /** What its processes need in order to find the way out. */
  readonly environment: Record<string, string>;
  /** Set where it is a namespace, whose ports are its own. Elsewhere it has the machine's. */
  readonly entrance?: Entrance;
  /** Lets its processes reach a server of the harness's: at `port` they find `machinePort`. Returns how to end that. */
  admit(port: number, machinePort?: number): Promise<() => void>;
  /** Whether its processes are meant to reach this port of the machine. */
  admits(machinePort: number): boolean;
  /** Lets the harness and the browser reach one of its ports. Returns the machine's port that leads there. */
  publish(port: number, machinePort?: number): Promise<number>;
  connect(port: number): Promise<Socket>;
  /** The ports on which its own processes listen, where that can be told. */
  ownPorts(): Promise<number[]>;
  /** All the hosts that it was refused. */
  refused(): string[];
  /** The hosts that it was refused since this was last called. */
  takeRefused(): Promise<string[]>;
  close(): void;
}
