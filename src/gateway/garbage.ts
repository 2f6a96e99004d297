import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const COLLECT_EVERY_BYTES = 40 * 2 ** 20;

let collect: (() => void) | undefined;
let bytesSince = 0;

/**
 * Every request carries the whole conversation, and V8 lets 64 MB of used buffers pile up before it looks at them.
 * Only a full collection frees those that were written to a socket.
 */
export function tidyAfter(body: Buffer[]): void {
  for (const piece of body) bytesSince += piece.length;
  if (bytesSince < COLLECT_EVERY_BYTES) return;
  bytesSince = 0;
  setFlagsFromString("--expose-gc");
  collect ??= runInNewContext("gc");
  collect?.();
}
