// Every runaway here stops by itself at a small size, and runs in the sandbox's own pid namespace.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { hold, sandboxedUser } from "../../../test/support/sandbox.ts";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { BoundsSettings, boundsOn } from "../../domain/settings/bounds.ts";
import { createCgroup, findCgroupParent, removeAbandoned } from "./cgroup.ts";
import { Monitor } from "./monitor.ts";
import { MARK, psTable } from "./process-table.ts";
import { temporaryOnDisk } from "./temporary.ts";

const within = (bounds) => ({ bounds: BoundsSettings.parse(bounds) });
const patiently = { timeout: 60_000 };

test.each([
  ["one process's memory", { memoryMb: 100 }, hold(200), "more than 100 MB of memory"],
  [
    "several processes' memory",
    { memoryMb: 150 },
    `for n in 1 2 3; do (setsid ${hold(70)} &); done; sleep 30`,
    "memoryMb",
  ],
  ["processes", { processes: 20 }, "for n in $(seq 40); do setsid sleep 30 & done; sleep 30", "more than 20 processes"],
  ...["/tmp", "/var/tmp", "/dev/shm"].map((folder) => [
    `a file in ${folder}`,
    { temporaryMb: 8 },
    `head -c 20M /dev/zero > ${folder}/big`,
    "temporary files reached 8 MB",
  ]),
  ["empty files", { temporaryMb: 8 }, "cd /tmp; seq 10000 | xargs touch; sleep 30", "bounds.temporaryMb"],
])("a program that passes the bound on %s is ended, and says why", async (_, bounds, script, why) => {
  const { code, breach, log } = await sandboxedUser().run(script, within(bounds));
  expect(code).not.toBe(0);
  expect(breach).toContain(why);
  expect(log).toContain(why);
});

test("pages that processes share count once", async () => {
  const forks = `perl -e '$held = "x"; $held x= 40e6; for (1..8) { fork or do { sleep 1; exit } } wait for 1..8; print "done"'`;
  expect(await sandboxedUser().run(forks, within({ memoryMb: 120 }))).toMatchObject({ code: 0, log: "done" });
});

test("no folder in memory escapes the bound on temporary files", async () => {
  const { log } = await sandboxedUser().run(
    `grep -E '^[^ ]+ [^ ]+ tmpfs rw' /proc/mounts | while read -r _ path _; do [ -d "$path" ] && echo "$path"; done`,
  );
  expect(
    log
      .split("\n")
      .filter((path) => !path.includes("whetstone-test"))
      .sort(),
  ).toEqual(["/dev/shm", "/tmp", "/var/tmp"]);
});

test("the defaults shrink with a small machine, and a setting outranks them", () => {
  expect(boundsOn(64_000)).toMatchObject({ memoryMb: 4096, temporaryMb: 2048, processes: 512 });
  expect(boundsOn(2000)).toMatchObject({ memoryMb: 1000, temporaryMb: 500 });
  expect(boundsOn(2000, BoundsSettings.parse({ memoryMb: 1800 })).memoryMb).toBe(1800);
});

test("the kernel is told to take a confined process before the harness, and to limit its tasks", async () => {
  const { log } = await sandboxedUser().run("cat /proc/self/oom_score_adj; ulimit -u", within({ processes: 10 }));
  expect(log).toBe("800\n1064");
});

test("when all together pass the machine's share, the largest is ended", async () => {
  const ended = [];
  const table = { lookEveryMs: 60_000, list: async () => ({ ids: new Set(), processes: [] }) };
  const monitor = new Monitor(table, 100);
  const watch = (pid, mb) =>
    monitor.watch({ pid, enforce: () => mb * 2, measure: () => mb, relieve: () => ended.push(pid) });
  const stops = [watch(1, 30), watch(2, 60)];
  await monitor.look();
  expect(ended).toEqual([]);
  stops.push(watch(3, 20));
  await monitor.look();
  expect(ended).toEqual([2]);
  for (const stop of stops) stop();
});

test("without /proc, ps finds a process's children, and by their mark its orphans", async () => {
  const child = spawn("sh", ["-c", "(sleep 20 & echo $!); cat"], { env: { [MARK]: "mine" }, detached: true });
  onTestFinished(() => void process.kill(-child.pid, "SIGKILL"));
  const [orphan] = await once(createInterface(child.stdout), "line");
  let members = [];
  const monitor = new Monitor(psTable(), Number.POSITIVE_INFINITY);
  const enforce = (seen) => {
    members = seen;
    return 0;
  };
  onTestFinished(monitor.watch({ pid: child.pid, mark: "mine", enforce }));
  await expect
    .poll(() => monitor.look().then(() => members.map(({ name }) => name).sort()), patiently)
    .toEqual(["cat", "sh", "sleep"]);
  expect(members.find(({ name }) => name === "sleep")).toMatchObject({ pid: Number(orphan), group: child.pid });
});

test("a temporary folder on disk is measured", async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { "a/b": "x".repeat(3 * 2 ** 20) });
  const temporary = temporaryOnDisk(folder);
  await expect.poll(() => Math.floor(temporary.usedMb(0)), patiently).toBe(3);
});

const SESSION = "user.slice/user@1000.service/app.slice";
test.each([
  ["beside a desktop's terminal", "memory pids", "max", SESSION],
  ["nowhere if that would shed the user's own limit", "memory pids", "1000000", undefined],
  ["nowhere if no controller is handed down", "", "max", undefined],
])("cgroups of version 2 are made %s", (_, controllers, ownLimit, expected) => {
  const root = temporaryFolder();
  writeFiles(join(root, SESSION), {
    "cgroup.procs": "",
    "cgroup.subtree_control": controllers,
    "terminal.scope/cgroup.procs": "1",
    "terminal.scope/memory.max": ownLimit,
  });
  expect(findCgroupParent(`0::/${SESSION}/terminal.scope`, root)).toBe(expected && join(root, expected));
});

test("a cgroup gets its limits and tells of a kill once, and only an abandoned one is cleared away", () => {
  const parent = temporaryFolder();
  const cgroup = createCgroup(parent, { memoryMb: 2, tasks: 9 });
  const [name] = readdirSync(parent);
  const read = (file) => readFileSync(join(parent, name, file), "utf8");
  expect([read("memory.max"), read("pids.max"), cgroup.hasKilled()]).toEqual(["2097152", "9", false]);
  writeFiles(join(parent, name), { "memory.events": "oom 1\noom_kill 1\n" });
  expect([cgroup.hasKilled(), cgroup.hasKilled()]).toEqual([true, false]);

  const [old, fresh, other] = [`whetstone-${"a".repeat(36)}`, `whetstone-${"b".repeat(36)}`, "whetstone-mine"];
  for (const each of [old, fresh, other]) mkdirSync(join(parent, each));
  for (const each of [old, other]) utimesSync(join(parent, each), 0, 0);
  removeAbandoned(parent);
  expect([old, fresh, other].map((each) => existsSync(join(parent, each)))).toEqual([false, true, true]);
});

test.runIf(findCgroupParent())(
  "in a real cgroup the kernel refuses a process too many, and the cgroup goes",
  async () => {
    const cgroup = createCgroup(findCgroupParent(), { memoryMb: 100, tasks: 6 });
    const forks =
      "for (1..20) { defined($id = fork) or last; $id or do { sleep 1; exit }; $made++ } 1 while wait > 0; print $made";
    const [program, ...args] = cgroup.enter(["unshare", "--map-current-user", "--pid", "--fork", "perl", "-e", forks]);
    expect((await execa(program, args)).stdout).toBe("4");
    await cgroup.remove();
    expect(existsSync(args[2])).toBe(false);
  },
);
