import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Route, WebSocketRoute } from "playwright-core";
import { type Attempt, visiting } from "../attempt.ts";
import { isAcceptedWrite, mayWrite, routeOf, saysItWrites } from "../effects/calls.ts";
import { awaitLateEffects } from "../effects/late-effects.ts";
import { bodyOf, type Call, type Traffic } from "../effects/traffic.ts";
import type { Trace, TracedProof } from "../tracer.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";

type Sent = Pick<Call, "method" | "url" | "body">;

const wordingOf = ({ method, url, body }: Sent): string => `${method} ${url} ${body}`;

/** A write that was held back from the server, and can still be sent. */
interface Dropped {
  context: BrowserContext;
  send(): Promise<unknown>;
}

/** Tables that an app fills while it only reads. */
const BOOKKEEPING = /session|token|audit|analytic|metric|visit|limit|cache|usage|history|searches|(^|_)logs?$/i;
const OF_TRANSPORT = /^(content-(length|encoding)|transfer-encoding|connection|keep-alive)$/i;
const PROBES = { most: 8, timeoutMs: 3000, pauseMs: 200 };

/**
 * Replays the check with the proof's writes kept from the server, and answered as they were the first time. A POST may
 * only read, so a check that still passes is faulted only where the write is known to change something.
 */
export async function dropWrite(attempt: Attempt, trace: Trace, proof: TracedProof): Promise<Outcome> {
  const { lead, last, effects } = proof;
  const begin = trace.calls.findIndex((call) => call.proof === last.number);
  const earlier = new Set(trace.calls.slice(0, Math.max(0, begin)).map(wordingOf));
  // What the page was already sending, word for word, is not the action's doing. It may be how the page reads.
  const isNew = (sent: Sent): boolean => !earlier.has(wordingOf(sent));
  const isWrite = (call: Call): boolean => !call.isOfCheck && isAcceptedWrite(call) && isNew(call);
  const writes = trace.calls.filter((call) => call.proof === last.number && isWrite(call));
  const [write] = writes;
  if (!write) return "untested";
  const first = lead[0] ?? last;
  const dropped: Dropped[] = [];

  return visiting(
    attempt,
    async ({ session, traffic, run }) => {
      session.values.set("unique", trace.values.get("unique") ?? "");
      const problem = await run(attempt.check.steps, {
        tests: ({ number }) => lead.length === 0 && number === last.number,
        async onGroup(group) {
          if (traffic.proof !== undefined && group.number > last.number) {
            await awaitLateEffects(session, group);
            traffic.proof = undefined;
          }
          if (group.number !== first.number) return;
          await session.page();
          await awaitLateEffects(session, undefined);
          traffic.proof = last.number;
        },
      });
      if (!problem && traffic.proof !== undefined) await awaitLateEffects(session, undefined);
      if (dropped.length === 0) return "untested";
      if (problem) return outcomeOf(problem, first.number);
      // An app that sends all of its state each time has made up for the loss.
      if (traffic.calls.some((call) => call.step > last.number && isWrite(call))) return "untested";

      const tables = effects?.database?.map(({ table }) => table).filter((table) => !BOOKKEEPING.test(table)) ?? [];
      const changes = tables.length > 0 || effects?.mails || writes.some(saysItWrites);
      if (!changes && !(await changesAnswers(dropped, trace))) return "untested";
      const reading = effects?.mails
        ? "Expect the mail"
        : "Reload after the action and expect the change again, or read it with api or sql, or as another user";
      const where = tables.length > 0 ? ` It changes ${tables.join(", ")}.` : "";
      return {
        step: last.number,
        message: `The check also passes when ${routeOf(write)} never reaches the server and is only answered as a success, so it tests the screen alone.${where} ${reading}.`,
      };
    },
    interceptor(writes, isNew, dropped),
  );
}

/** Gives the function that makes a browser context drop these writes while a proof is under way. */
function interceptor(
  writes: Call[],
  isNew: (sent: Sent) => boolean,
  dropped: Dropped[],
): (context: BrowserContext, traffic: Traffic) => Promise<void> {
  const unused = new Set(writes);
  /** Ids in a path differ from replay to replay. */
  const shapeOf = (call: Pick<Call, "method" | "url">): string =>
    routeOf(call).replace(/\/(\d+|[\w-]{8,})(?=\/|$)/g, (part) => (/\d/.test(part) ? "/*" : part));

  function recordedFor(sent: Sent): Call | undefined {
    const alike = mayWrite(sent) && isNew(sent) ? writes.filter((each) => shapeOf(each) === shapeOf(sent)) : [];
    const recorded = alike.find((each) => unused.has(each)) ?? alike.at(-1);
    if (recorded) unused.delete(recorded);
    return recorded;
  }

  return async (context, traffic) => {
    async function onRequest(route: Route): Promise<void> {
      const request = route.request();
      const sent = { method: request.method(), url: request.url(), body: bodyOf(request) };
      const recorded = traffic.proof !== undefined && recordedFor(sent);
      if (!recorded) return route.fallback();
      dropped.push({
        context,
        send: () => context.request.fetch(request, { maxRedirects: 0, timeout: PROBES.timeoutMs }),
      });
      const headers: Record<string, string> = {};
      for (const { name, value } of recorded.headers ?? []) {
        const key = name.toLowerCase();
        if (OF_TRANSPORT.test(key)) continue;
        headers[key] = key in headers ? `${headers[key]}${key === "set-cookie" ? "\n" : ", "}${value}` : value;
      }
      await route.fulfill({ status: recorded.status ?? 200, headers, body: recorded.answer ?? "" });
    }

    function onSocket(socket: WebSocketRoute): void {
      const server = socket.connectToServer();
      socket.onMessage((message) => {
        const recorded =
          traffic.proof !== undefined && recordedFor({ method: "WS", url: socket.url(), body: String(message) });
        if (!recorded) return server.send(message);
        dropped.push({ context, send: async () => server.send(message) });
        for (const reply of recorded.replies ?? []) socket.send(reply);
      });
    }

    const isOwn = (url: URL): boolean => traffic.isOwn(url.href);
    // The page may have closed meanwhile.
    await context.route(isOwn, (route) => onRequest(route).catch(() => {}));
    if (writes.some(({ method }) => method === "WS")) await context.routeWebSocket(isOwn, onSocket);
  };
}

/** Sends the dropped writes after all, and sees whether that changes any steady answer that the pages had asked for. */
async function changesAnswers(dropped: Dropped[], { calls }: Trace): Promise<boolean> {
  const reads = calls.filter(({ method, status }) => method === "GET" && status === 200).map(({ url }) => url);
  const addresses = [...new Set(reads)].slice(-PROBES.most);
  const request = dropped[0]?.context.request;
  const read = async (address: string): Promise<string | undefined> =>
    (await request?.get(address, { timeout: PROBES.timeoutMs }))?.text();
  const readAll = (): Promise<(string | undefined)[]> =>
    Promise.all(addresses.map((address) => read(address).catch(() => undefined)));

  // The first reading may use up a message that is shown once.
  await readAll();
  const before = await readAll();
  for (const { send } of dropped) await send().catch(() => {});
  await sleep(PROBES.pauseMs);
  const after = await readAll();
  const differing = addresses.flatMap((_, index) =>
    before[index] && after[index] && before[index] !== after[index] ? index : [],
  );
  if (differing.length === 0) return false;
  // An answer that holds the time, a nonce or a count of visits differs anyway.
  await sleep(1000);
  const later = await readAll();
  return differing.some((index) => later[index] === after[index]);
}
