import type { Socket } from "node:net";
import type { Service } from "../domain/settings/manifest.ts";
import { answerAt, isReady } from "./readiness.ts";

/** How long `$PORT` must stay closed while another port answers. That one may be a helper which started first. */
const GRACE_MS = { usual: 3000, withNoPage: 20_000 };
const LOOK_EVERY_MS = 500;

/** Copies of one installation share its manifest, so only the first waits. */
const found = new WeakMap<Service, number>();

export const fixedPortOf = (service: Service): number | undefined => found.get(service);

export interface PortSearch {
  service: Service;
  /** People open it, so it should serve a page. */
  isOpened: boolean;
  /** What it was told in `$PORT`. */
  given: number;
  /** The ports on which it listens. */
  listening(): Promise<number[]>;
  connect?(port: number): Promise<Socket>;
}

/** Finds where a starting service answers: on `$PORT`, or else on a port that is fixed in its code. */
export class PortFinder {
  port: number;
  readonly #search: PortSearch;
  #lookedAt = Date.now();
  #answeringSince?: number;

  constructor(search: PortSearch) {
    this.#search = search;
    this.port = search.given;
  }

  /** The status with which the service answers, at `port`. */
  async status(path: string): Promise<number | undefined> {
    const { service, given, listening, connect } = this.#search;
    const fixed = found.get(service);
    const ports = fixed === undefined ? [] : await listening();
    // Outside the sandbox another program may hold the fixed port, so it is asked only once the service has it.
    this.port = fixed !== undefined && ports.includes(fixed) && !ports.includes(given) ? fixed : given;
    const answer = await answerAt(this.port, path, { connect });
    if (answer) return answer.status;
    if (!/\$\{?PORT\b/.test(service.start) && Date.now() - this.#lookedAt >= LOOK_EVERY_MS) await this.#look(path);
    return undefined;
  }

  async #look(path: string): Promise<void> {
    const { service, isOpened, given, listening, connect } = this.#search;
    const ports = await listening();
    const asked = ports.includes(given) ? [] : ports.toSorted((first, second) => first - second);
    const answers = await Promise.all(asked.map((port) => answerAt(port, path, { connect, timeoutMs: 2000 })));
    const ready = answers.flatMap((answer) => (answer && isReady(answer.status, service.ready) ? answer : []));
    const fronts = await Promise.all(ready.map(({ port }) => answerAt(port, "/", { connect, timeoutMs: 2000 })));
    const page = fronts.find((answer) => answer?.isPage);
    const best = page ?? ready.find(({ status }) => status < 400) ?? ready[0];
    this.#lookedAt = Date.now();
    if (!best) return;
    this.#answeringSince ??= Date.now();
    if (Date.now() - this.#answeringSince >= GRACE_MS[isOpened && !page ? "withNoPage" : "usual"])
      found.set(service, best.port);
  }
}
