import { expect, onTestFinished, test, vi } from "vitest";
import { whyNotReady } from "./readiness.ts";

test("a server that is compiling its first page gets longer than one that does not listen", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const wait = (msPerTry, answersAfterMs) => {
    const began = Date.now();
    const status = async () => {
      vi.advanceTimersByTime(msPerTry);
      return Date.now() - began > answersAfterMs ? 200 : undefined;
    };
    return whyNotReady({ child: { exitCode: null, signalCode: null } }, { port: 1, status }, undefined);
  };
  expect(await wait(10_000, 150_000)).toBeUndefined();
  expect(await wait(10_000, Infinity)).toContain("within 240 s");
  expect(await wait(5000, 150_000)).toContain("within 90 s");
});
