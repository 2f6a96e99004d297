// Measures whole processes, and prints each figure beside its target.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export const BIN = join(import.meta.dirname, "../dist/cli/main.js");

/** Seconds on the clock and until the first line of progress, and the CPU seconds and peak memory of Node's own process. */
export async function measure(args, { cwd, env }, through = []) {
  const onExit = `import fs from "node:fs"; process.on("exit", () => fs.writeFileSync("usage", JSON.stringify(process.resourceUsage())))`;
  const began = performance.now();
  const [program, ...rest] = [...through, process.execPath, "--import", `data:text/javascript,${onExit}`, ...args];
  const child = spawn(program, rest, {
    cwd,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  let silence;
  child.stderr.once("readable", () => (silence = (performance.now() - began) / 1000));
  const [log, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  const wall = (performance.now() - began) / 1000;
  if (code !== 0) throw new Error(`${args.join(" ")} failed:\n${log.slice(-2000)}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(cwd, "usage"), "utf8"));
  return { wall, silence, cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: (maxRSS * 1024) / 1e6 };
}

export function print(name, figure, target, isMet) {
  const verdict = figure.includes("NaN") ? "needs Linux" : isMet ? "met" : "MISSED";
  if (verdict === "MISSED") process.exitCode = 1;
  console.log(`${name.padEnd(42)}${figure.padEnd(32)}at most ${target.padEnd(8)}${verdict}`);
}

/** Runs the two in turn, each first every other time, and prints their medians. */
export async function compare(name, pairs, ours, theirs, target) {
  const results = [[], []];
  for (let pair = 0; pair < pairs; pair++) {
    for (const side of pair % 2 ? [1, 0] : [0, 1]) results[side].push(await [ours, theirs][side]());
  }
  for (const kind of ["wall", "cpu"]) {
    const [own, other] = results.map((all) => all.map((each) => each[kind]).sort((a, b) => a - b)[all.length >> 1]);
    const figure = `${own.toFixed(3)} s / ${other.toFixed(3)} s = ${(own / other).toFixed(2)}`;
    print(`${name}, ${kind === "cpu" ? "CPU" : "clock"}`, figure, `${target}`, own / other <= target);
  }
}
