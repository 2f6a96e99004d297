import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { resume } from "../src/index.ts";
import { RunRecord } from "../src/report/read/record.ts";
import { readJunit } from "./support/report-readers.ts";
import { unpackRun } from "./support/stored-runs.ts";
import { createWorld } from "./support/world.ts";

/** The lines that give an outcome, a criterion's standing or an amount. Others may be reworded. */
const figuresIn = (text) =>
  text.split("\n").filter((line) => /PASSED|PAUSED|\bF1\.\d|\$\d|depth \d|Criteria:/.test(line));

describe.each(["finished", "paused"])("the %s run that 0.1.0 stored", (name) => {
  test("has the same verdict and figures in status, list and the reports, and reading changes nothing", async () => {
    const world = await createWorld([], { TZ: "UTC" });
    const said = unpackRun(world, name);
    const read = (...path) => readFileSync(join(...path), "utf8");
    const journal = read(world.runDir(), "journal.jsonl");

    const [status, text, list, report] = await Promise.all([
      world.cli(["status", "--json"]),
      world.cli(["status"]),
      world.cli(["list", "--json"]),
      world.cli(["report", "--out", "junit.xml", "--out", "report.md", "--out", "report.html"]),
    ]);

    expect(JSON.parse(status.stdout)).toMatchObject(said.status);
    expect(JSON.parse(list.stdout)).toMatchObject(said.list);
    expect(figuresIn(text.stdout)).toEqual(figuresIn(said.statusText));
    expect(report.exitCode, report.stderr).toBe(0);
    expect(readJunit(read(world.cwd, "junit.xml"))).toMatchObject(readJunit(said.junit));
    expect(figuresIn(read(world.cwd, "report.md"))).toEqual(figuresIn(said.markdown));
    expect(read(world.cwd, "report.html")).toContain("A click adds the wrong amount");
    expect(read(world.runDir(), "journal.jsonl")).toBe(journal);
  });

  test("shows its finding, pictures, documents and conversations", async () => {
    const world = await createWorld();
    unpackRun(world, name);
    const record = new RunRecord(world.runDir());
    const { findings, rounds, documents, transcripts } = record.contents();

    expect(findings).toMatchObject([{ id: "B1", state: name === "finished" ? "fixed" : "blocking" }]);
    const pictures = rounds.flatMap((round) => round.pictures);
    expect(pictures).not.toEqual([]);
    expect(pictures.filter(({ file }) => !existsSync(join(world.runDir(), "pictures", file)))).toEqual([]);
    expect(documents.map((each) => each.name)).toContain("spec");
    expect(transcripts.map((each) => each.name)).toEqual(expect.arrayContaining(["plan", "generator"]));
    expect(record.transcript("generator")).toContainEqual(expect.objectContaining({ kind: "call", tool: "Bash" }));
  });
});

test("the library gives the finished run's result as 0.1.0 did, and asks the model nothing", async () => {
  const world = await createWorld();
  const { library } = unpackRun(world, "finished");
  expect(await resume(library.run, { env: world.env, cwd: world.cwd })).toMatchObject(library);
  expect(world.requests).toEqual([]);
});
