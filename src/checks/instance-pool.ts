import pLimit, { type LimitFunction } from "p-limit";
import { clip } from "../browser/failure.ts";
import type { App, AppSource } from "../domain/ports/app.ts";
import { AppFailure } from "../domain/util/errors.ts";
import { watchIdleCores } from "./idle-cores.ts";

/** In idle cores: above the first there is room for one more check, and below the second one too many may be running. */
const ROOM = { enough: 0.6, none: 0.15 };

export class ResetFailure extends Error {}

/** One instance, lent to one check for its replay and its experiments. */
export interface Loan {
  /** The app with its data as it was seeded. It is reset unless it is known to be unchanged. */
  freshApp(): Promise<App>;
  /** The next `freshApp` resets it in any case. */
  distrust(): void;
  /** Whether the last `freshApp` gave an instance that had not just started: it had served or waited before. */
  readonly wasOld: boolean;
}

class Instance implements Loan {
  wasOld = false;
  readonly #pool: InstancePool;
  #app: App | undefined;
  #isUsed = false;
  #isShared = false;
  #isDistrusted = false;
  #preparing: Promise<void> | undefined;

  constructor(pool: InstancePool) {
    this.#pool = pool;
  }

  async freshApp(): Promise<App> {
    const preparing = this.#preparing;
    this.#preparing = undefined;
    await preparing;
    // One that was found unchanged may have changed since.
    const hasWaited = preparing !== undefined && !this.#isShared && this.#app !== undefined;
    if (!hasWaited) await this.#freshen();
    this.wasOld = hasWaited || this.#isShared;
    this.#app ??= await this.#pool.source.launch();
    this.#isUsed = true;
    return this.#app;
  }

  distrust(): void {
    this.#isDistrusted = true;
  }

  /** Makes it fresh ahead of time. A failure is thrown to the check that gets it next. */
  prepare(): void {
    this.#preparing ??= this.#freshen();
    this.#preparing.catch(() => {});
  }

  async stop(): Promise<void> {
    await this.#preparing?.catch(() => {});
    await this.#app?.stop();
  }

  async #freshen(): Promise<void> {
    const app = this.#app;
    const mayShare = this.#pool.mayShare && !this.#isDistrusted;
    this.#isDistrusted = false;
    this.#isShared = Boolean(this.#isUsed && mayShare && (await app?.isUnchanged?.()));
    if (!app || this.#isShared) return;
    try {
      await app.reset();
    } catch (error) {
      if (!(error instanceof AppFailure)) throw error;
      this.#app = undefined;
      await app.stop();
      throw new ResetFailure(`The app did not reset: ${clip(error.message, 2000)}`);
    }
  }
}

/** The instances on which all replays of one source run, and whose capacity they share. */
export class InstancePool {
  static readonly #pools = new WeakMap<AppSource, InstancePool>();
  readonly source: AppSource;
  /** Turned off once a check has fared worse on an old instance than on one that had just started. */
  mayShare = true;
  readonly #limit: LimitFunction;
  readonly #idle: Instance[] = [];
  #holders = 0;
  #waiters = 0;
  #growers = 0;
  #stopGrowing = (): void => {};

  private constructor(source: AppSource) {
    this.source = source;
    this.#limit = pLimit(Math.max(1, source.capacity));
  }

  static of(source: AppSource): InstancePool {
    const pool = InstancePool.#pools.get(source) ?? new InstancePool(source);
    InstancePool.#pools.set(source, pool);
    return pool;
  }

  /** Instances stay up until the last such work has ended. */
  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#holders += 1;
    try {
      return await work();
    } finally {
      this.#holders -= 1;
      if (this.#holders === 0) await Promise.all(this.#idle.splice(0).map((instance) => instance.stop()));
    }
  }

  /** For work that replays now and then: an instance is made fresh as soon as it is handed back. */
  keepingReady<Result>(work: () => Promise<Result>): Promise<Result> {
    // With room for only one, a reset may reach data that a conversation is looking at.
    if (this.source.capacity <= 1) return work();
    this.#waiters += 1;
    return this.during(() => work().finally(() => (this.#waiters -= 1)));
  }

  /** Much of a replay is waiting, as for a message to go. Up to twice as many run while that leaves cores idle. */
  growing<Result>(work: () => Promise<Result>): Promise<Result> {
    const { capacity } = this.source;
    if (capacity <= 1) return work();
    if (this.#growers === 0) {
      this.#stopGrowing = watchIdleCores((cores) => {
        const { concurrency, pendingCount } = this.#limit;
        if (cores > ROOM.enough && pendingCount > 0) this.#limit.concurrency = Math.min(2 * capacity, concurrency + 1);
        if (cores < ROOM.none) this.#limit.concurrency = Math.max(capacity, concurrency - 1);
      });
    }
    this.#growers += 1;
    return work().finally(() => {
      this.#growers -= 1;
      if (this.#growers > 0) return;
      this.#stopGrowing();
      this.#limit.concurrency = capacity;
    });
  }

  /** To be called within `during`. Checks get an instance in the order in which they ask. */
  lend<Result>(work: (loan: Loan) => Promise<Result>): Promise<Result> {
    return this.#limit(async () => {
      const instance = this.#idle.shift() ?? new Instance(this);
      try {
        return await work(instance);
      } finally {
        if (this.#waiters > 0 && this.mayShare) instance.prepare();
        this.#idle.push(instance);
      }
    });
  }
}
