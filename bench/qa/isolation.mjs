import { join } from "node:path";
import { foldersIn, install } from "../../dist/app/installation.js";
import { MACHINE_NETWORK } from "../../dist/sandbox/network/shared-network.js";
import { openSandbox } from "../../dist/sandbox/sandbox.js";
import { builtInStack, laySkeleton } from "../../dist/workspace/stacks.js";
import { timeChecks } from "./many-checks.mjs";
import { median, seconds, timed } from "./measure.mjs";

/** What a network of its own costs. The baseline is the same sandbox, left on the machine's network. */
export async function isolation({ folder, executablePath, checks, rounds }) {
  const isolated = await openSandbox({ enabled: true, userEnvironment: process.env, secret: [] });
  const open = { ...isolated, openNetwork: async () => ({ ...MACHINE_NETWORK, entrance: { prefix: [], flags: [] } }) };
  let copies = 0;

  async function compare(work, time) {
    const pairs = [];
    for (let round = 0; round < rounds; round++) {
      const ms = new Map();
      // The sides take turns to go first, so that a change in the machine's load falls on both.
      for (const sandbox of round % 2 ? [isolated, open] : [open, isolated]) {
        const own = join(folder, `copy-${++copies}`);
        const { signal } = new AbortController();
        const host = {
          sandbox,
          cache: join(own, "cache"),
          environment: {},
          signal,
          restrictsPage: sandbox === isolated,
        };
        ms.set(sandbox, await time(host, own));
      }
      pairs.push({ ours: ms.get(isolated), theirs: ms.get(open) });
    }
    const ratio = median(pairs.map(({ ours, theirs }) => ours / theirs));
    return {
      work,
      measured: `${seconds(median(pairs.map(({ ours }) => ours)))} (${ratio.toFixed(2)}x)`,
      baseline: `${seconds(median(pairs.map(({ theirs }) => theirs)))} (machine's network)`,
      target: "at most 1.1x",
      holds: ratio <= 1.1,
    };
  }

  return [
    await compare(`${checks} checks, isolated`, (host, own) => timeChecks(host, own, executablePath, checks)),
    await compare("Cold install of react-fastapi, isolated", async (host, own) => {
      await laySkeleton(builtInStack("react-fastapi"), foldersIn(own).code);
      return timed(() => install(host, own, 1));
    }),
  ];
}
