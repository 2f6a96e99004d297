const PING = Buffer.from('event: ping\ndata: {"type":"ping"}\n\n');

/**
 * Bedrock sends nothing while the model thinks, which the stall watch would take for a dead connection. This adds the
 * pings of the Anthropic API. Each piece of `events` must be whole events.
 */
export async function* withPings(events: AsyncIterable<Uint8Array>, everyMs = 20_000): AsyncIterable<Uint8Array> {
  const pieces = events[Symbol.asyncIterator]();
  let next = pieces.next();
  try {
    for (;;) {
      let timer: NodeJS.Timeout | undefined;
      const silence = new Promise<undefined>((resolve) => {
        timer = setTimeout(() => resolve(undefined), everyMs);
      });
      const piece = await Promise.race([next, silence]).finally(() => clearTimeout(timer));
      if (piece?.done) return;
      yield piece?.value ?? PING;
      if (piece) next = pieces.next();
    }
  } finally {
    pieces.return?.().catch(() => {});
  }
}
