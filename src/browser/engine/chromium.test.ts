import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { replaySteps, startApp } from "../../../test/support/browser.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { findChromium, launchBrowser } from "./chromium.ts";

const folder = await mkdtemp(join(tmpdir(), "chromium-test-"));
afterAll(() => rm(folder, { recursive: true, maxRetries: 5 }));

/** A stand-in for Chromium that notes its process id, environment and arguments, and then becomes Chromium. */
async function spy(name) {
  const path = join(folder, name);
  await writeFile(
    path,
    `#!/bin/sh\necho $$ > "$0.pid"\n{ env; echo "$@"; } > "$0.env"\nexec "${await findChromium()}" "$@"\n`,
    {
      mode: 0o755,
    },
  );
  return {
    path,
    pid: async () => Number(await readFile(`${path}.pid`, "utf8")),
    env: () => readFile(`${path}.env`, "utf8"),
  };
}

async function isRunning(pid) {
  const ps = spawn("ps", ["-o", "stat=", "-p", String(pid)]);
  return /^\s*[^Z\s]/.test((await ps.stdout.toArray()).join(""));
}

test("a setting wins, and a wrong one finds no other browser", async () => {
  expect(await findChromium(process.execPath)).toBe(process.execPath);
  expect(await findChromium(join(folder, "missing"))).toBeUndefined();
  await expect(launchBrowser({ executablePath: process.execPath })).rejects.toThrow(UsageError);
});

test("it gets none of the user's environment, ignores HTTP_PROXY, and starts again after a crash", async () => {
  const proxy = await startApp("Proxied");
  for (const name of ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "SECRET"]) vi.stubEnv(name, proxy.url);
  for (const name of ["NO_PROXY", "no_proxy"]) vi.stubEnv(name, "");
  const chromium = await spy("crashing");
  const listeners = () => ["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => process.listenerCount(signal));
  const before = listeners();
  const browser = await launchBrowser({ executablePath: chromium.path });
  expect(listeners()).toEqual(before);
  const environment = await chromium.env();
  expect(environment).not.toContain(proxy.url);
  const [playwrights, ours] = [...environment.matchAll(/--disable-features=(\S+)/g)].map(([, list]) => list.split(","));
  expect(ours).toEqual(expect.arrayContaining(playwrights));

  const pid = await chromium.pid();
  process.kill(pid, "SIGKILL");
  await expect.poll(() => isRunning(pid), { timeout: 30_000 }).toBe(false);
  const list = [
    { expect: "text", target: "h1", equals: "Direct" },
    { do: "api", path: "/" },
    { expect: "status", equals: 200 },
  ];
  expect(await replaySteps(browser, "<h1>Direct</h1>", list)).toEqual({ status: "passed" });
  expect(proxy.requests).toEqual([]);

  const [, home] = /^HOME=(.*)$/m.exec(environment);
  await Promise.all([browser.close(), proxy.stop()]);
  expect(existsSync(home)).toBe(false);
  vi.unstubAllEnvs();
});

test("it dies with a harness that is killed outright", async () => {
  const chromium = await spy("orphan");
  // Node 20 runs no TypeScript, so the child gets a hook that strips the types.
  const hook = `import ts from ${JSON.stringify(import.meta.resolve("typescript"))}; import { readFileSync } from "node:fs";
    export const load = (url, context, next) => url.endsWith(".ts") ? { format: "module", shortCircuit: true,
      source: ts.transpile(readFileSync(new URL(url), "utf8"), { target: "es2023", module: "esnext" }) } : next(url, context);`;
  const script = `(await import("node:module")).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    const { launchBrowser } = await import(${JSON.stringify(new URL("./chromium.ts", import.meta.url))});
    await launchBrowser({ executablePath: ${JSON.stringify(chromium.path)} }); console.log("up");`;
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder };
  const harness = spawn(process.execPath, ["--input-type=module", "-e", script], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(harness.stdout, "data");
  const pid = await chromium.pid();
  expect(await isRunning(pid)).toBe(true);
  harness.kill("SIGKILL");
  await expect.poll(() => isRunning(pid), { timeout: 60_000 }).toBe(false);
});
