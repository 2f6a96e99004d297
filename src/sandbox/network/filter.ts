import type { Socket } from "node:net";
import { formatHost, type Host, type HostSeeker } from "../../domain/settings/hosts.ts";
import { HostRefused, MOST_REFUSALS, type Outside } from "./outside.ts";

/** A browser that an agent starts asks for these by itself. They are refused too, but nobody should be told to allow them. */
const BROWSERS_OWN =
  /^(clients\d*\.google\.com|(update|content-autofill|safebrowsing|optimizationguide-pa)\.googleapis\.com|.+\.gvt1\.com)$/;

/** One network's way to the outside. It applies the rule, and remembers what it refused. */
export class Filter {
  readonly outside: Outside;
  readonly refused = new Set<string>();
  readonly #seeker: HostSeeker;
  readonly #untold = new Set<string>();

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
    if (BROWSERS_OWN.test(host.name)) return;
    for (const hosts of [this.refused, this.#untold]) if (hosts.size < MOST_REFUSALS) hosts.add(formatHost(host));
    this.outside.record(host, this.#seeker);
  }

  /** The hosts refused since this was last called. */
  takeRefused(): string[] {
    const hosts = [...this.#untold];
    this.#untold.clear();
    return hosts;
  }
}
