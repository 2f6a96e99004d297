/**
 * Makes `Math.random` repeat from run to run. Each load of a page gets a sequence of its own,
 * or an id drawn after a reload would equal one drawn before it.
 */
export function seedRandom(seed: number) {
  const KEY = "__whetstone_loads";
  let load = 0;
  let state: number | undefined;
  let tab = 0;
  Math.random = () => {
    if (state === undefined) {
      try {
        load = Number(sessionStorage.getItem(KEY)) + 1;
        const remember = (): void =>
          sessionStorage.setItem(KEY, `${Math.max(load, Number(sessionStorage.getItem(KEY)))}`);
        remember();
        addEventListener("pagehide", remember);
      } catch {
        // A sandboxed frame has no storage.
      }
      state = Math.imul(seed, 0x2545f491) ^ Math.imul(load, 0x6c8e9cf5) ^ Math.imul(tab, 0x1b873593);
    }
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
  return {
    setTab(number: number): void {
      tab = number;
    },
  };
}
