import { cpus } from "node:os";

const EVERY_MS = 500;

const idleMs = (): number => cpus().reduce((sum, { times }) => sum + times.idle, 0);

/** Tells, twice a second, how many of the machine's cores have had nothing to do. Gives the function that ends this. */
export function watchIdleCores(tell: (cores: number) => void): () => void {
  let last = { at: performance.now(), idleMs: idleMs() };
  const timer = setInterval(() => {
    const now = { at: performance.now(), idleMs: idleMs() };
    tell((now.idleMs - last.idleMs) / (now.at - last.at));
    last = now;
  }, EVERY_MS);
  return () => clearInterval(timer);
}
