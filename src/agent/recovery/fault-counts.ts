import type { Fault, FaultTally } from "./faults.ts";

// One reply proves little: a broken service may let one through on every try.
const REPLIES_THAT_CLEAR = { faults: 3, resets: 20 };

/** How badly one assignment has been going. */
export class FaultCounts {
  readonly #inAll = { faults: 0, resets: 0 };
  readonly #repliesSince = { fault: 0, reset: 0 };
  #sorts: string[] = [];
  #streak = 0;
  #faults = 0;
  #resets = 0;

  replied(replies: number): void {
    this.#repliesSince.fault += replies;
    this.#repliesSince.reset += replies;
    if (replies > 0) this.#streak = 0;
    if (this.#repliesSince.reset >= REPLIES_THAT_CLEAR.resets) this.#resets = 0;
    if (this.#repliesSince.fault < REPLIES_THAT_CLEAR.faults) return;
    this.#sorts = [];
    this.#faults = 0;
  }

  met(fault: Fault): FaultTally {
    const sort = fault.kind === "http" ? String(fault.status) : fault.kind.replace("stall", "cut");
    this.#streak = sort === this.#sorts.at(-1) ? this.#streak + 1 : 1;
    this.#sorts.push(sort);
    this.#faults += 1;
    this.#inAll.faults += 1;
    this.#repliesSince.fault = 0;
    const repeats = this.#sorts.filter((each) => each === sort).length;
    return { streak: this.#streak, repeats, faults: this.#faults, resets: this.#resets, inAll: { ...this.#inAll } };
  }

  wasReset(): void {
    this.#sorts = [];
    this.#resets += 1;
    this.#inAll.resets += 1;
    this.#repliesSince.reset = 0;
  }
}
