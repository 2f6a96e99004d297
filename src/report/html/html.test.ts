import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { execaNode } from "execa";
import sharp from "sharp";
import { expect, test } from "vitest";
import { recordRun, SPEC } from "../../../test/support/recorded-run.ts";
import { BIN, KEY, temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { readRun } from "../../run/store/state.ts";
import { writeReportOnClose } from "../write-on-close.ts";
import { embedPictures } from "./embed-pictures.ts";
import { htmlReport } from "./html.ts";
import { Packer } from "./packer.ts";

/** With its compressed parts opened, since a secret could hide in those. */
const unpacked = (html) =>
  html.replace(
    /(<script type="text\/plain" id="[^"]+">)([^<]+)/g,
    (_, tag, packed) => tag + gunzipSync(Buffer.from(packed, "base64")),
  );

test("no key is in a report, wherever the user or a model put it", async () => {
  const folder = temporaryFolder();
  const secrets = [KEY, "sk-ant-api03-another0123456789key", "pay-4f9a8c7d6e5b"];
  const told = `Use ${secrets.join(" and ")}.`;
  writeFiles(folder, { "app.env": `PAY_KEY=${secrets[2]}` });
  const { runDir, env } = recordRun(
    [
      { type: "spec-written", spec: { ...SPEC, overview: told } },
      { type: "noted", id: "n", text: told },
    ],
    { brief: told, settings: { appEnv: join(folder, "app.env"), onEnd: `notify ${secrets[2]}` } },
  );
  writeFiles(runDir, { "transcripts/plan.jsonl": JSON.stringify({ at: 1, from: "harness", content: told }) });
  const html = unpacked(await htmlReport(readRun(runDir), { ...env, ANTHROPIC_API_KEY: KEY }));
  expect(secrets.filter((secret) => html.includes(secret))).toEqual([]);
  expect(html.split("Use [ANTHROPIC_API_KEY] and [ANTHROPIC_API_KEY] and [PAY_KEY].")).toHaveLength(5);
});

test("pictures that do not fit are made smaller, then left out, the least important first", async () => {
  const runDir = temporaryFolder();
  const names = Array.from({ length: 24 }, (_, index) => `${index}.jpg`);
  for (const name of names) {
    const noise = sharp(randomBytes(80 * 20 * 3), { raw: { width: 80, height: 20, channels: 3 } });
    writeFiles(runDir, { [`pictures/${name}`]: await noise.resize(900).jpeg().toBuffer() });
  }
  expect(await embedPictures(runDir, [...names, "gone.jpg"], 10e6)).toMatchObject({ shrunk: 0, leftOut: 1 });

  const { pictures, shrunk, leftOut } = await embedPictures(runDir, names, 400_000);
  expect(pictures.reduce((sum, { url }) => sum + url.length, 0)).toBeLessThan(400_000);
  expect(pictures.flatMap((each) => each.names)).toEqual(names.slice(0, -leftOut));
  expect(shrunk).toBeGreaterThan(0);
});

test("long transcripts are shortened before any is dropped, and the report says so", () => {
  const packer = new Packer((text) => text);
  const long = () => [{ at: 1, kind: "call", text: randomBytes(1_000_000).toString("base64") }];
  packer.addTranscripts(["a", "b", "c", "d"].map((name) => [name, long()]));
  packer.add("document", [
    ["huge", long()[0].text],
    ["small", "Hello"],
  ]);
  expect(packer.elements).toHaveLength(5);
  expect(packer.leftOut).toEqual([
    "Texts in transcripts are cut to 4000 characters.",
    "Of 2 documents, 1 did not fit.",
  ]);
});

test("a report that cannot be written throws nothing and leaves nothing", async () => {
  const { runDir, env } = recordRun([]);
  const state = readRun(runDir);
  mkdirSync(join(runDir, "report.html"));
  await writeReportOnClose(state, env);
  expect(readdirSync(runDir).sort()).toEqual(["journal.jsonl", "report.html"]);

  const other = recordRun([]);
  const otherState = readRun(other.runDir);
  await writeReportOnClose(otherState, env);
  expect(existsSync(join(other.runDir, "report.html"))).toBe(true);
  other.add({ type: "nonsense" });
  await writeReportOnClose(otherState, env);
  expect(existsSync(join(other.runDir, "report.html"))).toBe(false);
});

test("`report` writes each file that it is given, and refuses an unknown format before it writes any", async () => {
  const { store, env, runDir } = recordRun([{ type: "spec-written", spec: SPEC }]);
  const report = (...args) => execaNode(BIN, ["report", ...args], { cwd: store, env, extendEnv: false, reject: false });
  const refused = await report("--out", "a.html", "--out", "a.pdf");
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("a.pdf names no format") });
  expect(readdirSync(store)).toEqual(["runs"]);

  const { exitCode, stdout } = await report("--json", "--out", "out/a.html", "--out", "a.md");
  expect(exitCode).toBe(0);
  const { files, ...summary } = JSON.parse(stdout);
  expect(summary).toEqual(readRun(runDir).summary);
  expect(files).toHaveLength(2);
  for (const file of files) expect(readFileSync(file, "utf8")).toContain("It looks calm");
});
