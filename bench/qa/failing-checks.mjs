import { once } from "node:events";
import { createServer } from "node:http";
import { launchBrowser } from "../../dist/browser/engine/chromium.js";
import { replayAll } from "../../dist/checks/replay.js";
import { Check } from "../../dist/domain/checks/check.js";
import { median, seconds, timed } from "./measure.mjs";

const PAGE = `<!doctype html><title>Tally</title><h1>Tally</h1><p id="count">0</p>
<button onclick="count.textContent++">Add</button>`;

const tenChecks = (equals) =>
  Array.from({ length: 10 }, (_, index) =>
    Check.parse({
      title: `Add ${index}`,
      steps: [
        { do: "click", target: 'button "Add"', proves: true },
        { expect: "text", target: "#count", equals },
      ],
    }),
  );

/** Ten checks that fail beside ten that pass, on a page where nothing is under way. A failing check is replayed twice. */
export async function failingChecks({ executablePath, rounds }) {
  const server = createServer((_, response) => response.writeHead(200, { "content-type": "text/html" }).end(PAGE));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  const app = { url, services: { web: url }, logs: () => "", async reset() {}, async stop() {} };
  const source = { capacity: 2, launch: async () => app };
  const browser = await launchBrowser({ executablePath });
  const times = { passed: [], failed: [] };
  try {
    for (let round = 0; round < rounds; round++) {
      for (const [wanted, equals] of Object.entries({ passed: "1", failed: "2" })) {
        const replay = async () => {
          const results = await replayAll({ browser, source, checks: tenChecks(equals), setups: {} });
          const wrong = results.find(({ status }) => status !== wanted);
          if (wrong) throw new Error(`A check that should have ${wanted} was ${wrong.status}.`);
        };
        times[wanted].push(await timed(replay));
      }
    }
  } finally {
    await browser.close();
    server.close();
  }
  const [passing, failing] = [median(times.passed), median(times.failed)];
  return [
    {
      work: "Ten failing checks on a still page",
      measured: seconds(failing),
      baseline: `${seconds(passing)} (ten passing)`,
      target: "at most 3x",
      holds: failing <= passing * 3,
    },
  ];
}
