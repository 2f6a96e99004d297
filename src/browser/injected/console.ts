/** Drops what a flood prints past 100 messages of a kind in ten seconds. Carrying them all out would stall the page. */
export function limitConsole(): void {
  const now = performance.now.bind(performance);
  for (const kind of ["log", "info", "debug", "warn", "error"] as const) {
    const print = console[kind].bind(console);
    let [count, since] = [0, 0];
    console[kind] = (...values: unknown[]) => {
      if (now() - since > 10_000) [count, since] = [0, now()];
      count += 1;
      if (count <= 100) print(...values);
    };
  }
}
