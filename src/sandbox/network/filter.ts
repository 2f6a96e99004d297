import type { Socket } from "node:net";
import { formatHost, type Host, type HostSeeker } from "../../domain/settings/hosts.ts";
import { HostRefused, MOST_REFUSALS, type Outside } from "./outside.ts";

/** One network's way to the outside. It applies the rule, and remembers what it refused. */
export class Filter {
  readonly outside: Outside;
  readonly #seeker: HostSeeker;
  readonly #refused = new Set<string>();

  constructor(outside: Outside, seeker: HostSeeker) {
    this.outside = outside;
    this.#seeker = seeker;
  }

  allows(host: Required<Host>): boolean {
    return this.outside.rule.grantFor(host) !== undefined;
  }

  /** Throws `HostRefused` for a host that is not allowed. */
  async connect(host: Required<Host>, isTls?: boolean): Promise<Socket> {
    try {
      const grant = this.outside.rule.grantFor(host);
      if (!grant) throw new HostRefused(formatHost(host));
      return await this.outside.connect(host, grant, isTls);
    } catch (error) {
      if (error instanceof HostRefused) this.refuse(host);
      throw error;
    }
  }

  refuse(host: Host): void {
    if (this.#refused.size < MOST_REFUSALS) this.#refused.add(formatHost(host));
    this.outside.record(host, this.#seeker);
  }

  /** The hosts refused since this was last called. */
  takeRefused(): string[] {
    const hosts = [...this.#refused];
    this.#refused.clear();
    return hosts;
  }
}
