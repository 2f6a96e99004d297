import { mkdir, mkdtemp, readdir } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { XMLParser } from "fast-xml-parser";
import type { TestRun } from "../domain/qa/repository.ts";
import type { Manifest } from "../domain/settings/manifest.ts";
import { tail } from "../domain/util/text.ts";
import { mirror, readInside, remove } from "../workspace/files.ts";
import { type AppFolders, type AppHost, Services } from "./services.ts";

const LARGEST_REPORT_BYTES = 50_000_000;

export type TestData = "seeded" | "none";

/** Runs a project's own test commands on a disposable copy of its installed code. */
export async function runProjectTests(
  host: AppHost,
  manifest: Manifest,
  installed: AppFolders,
  commands: string[],
  data: TestData = "seeded",
): Promise<TestRun> {
  const folder = await mkdtemp(join(installed.code, "../tests-"));
  const database = manifest.postgres ? await host.postgres.database() : undefined;
  const place = {
    code: join(folder, "app"),
    data: join(folder, "data"),
    home: join(folder, "home"),
    origin: installed.code,
    database,
  };
  const services = await Services.create(host, manifest, place);
  const run: TestRun = { passed: [], failed: [], log: "" };
  try {
    await Promise.all([
      mirror(installed.code, place.code),
      data === "seeded" && mirror(installed.data, place.data),
      database?.renew(data === "seeded" ? installed.database : undefined),
    ]);
    for (const [index, command] of commands.entries()) {
      const reports = join(place.home, `reports-${index}`);
      await mkdir(reports, { recursive: true });
      const { code, log } = await services.runCommand(command, { TEST_REPORTS: reports, CI: "true" });
      run[code === 0 ? "passed" : "failed"].push(`$ ${command}`);
      if (code !== 0) run.log += `$ ${command}\n${tail(stripVTControlCharacters(log), 6000)}\n`;
      for (const name of await readdir(reports).catch(() => [])) {
        const xml =
          name.endsWith(".xml") && (await readInside(place.home, `reports-${index}/${name}`, LARGEST_REPORT_BYTES));
        for (const { title, passed } of xml ? casesIn(xml) : [])
          run[passed ? "passed" : "failed"].push(title.replaceAll(place.code, "."));
      }
    }
    return { ...run, passed: run.passed.filter((title) => !run.failed.includes(title)) };
  } finally {
    await services.dispose();
    await database?.drop();
    await remove(folder);
  }
}

/** The cases of a JUnit report, however its suites nest. A skipped one neither passed nor failed. */
export function casesIn(xml: string): { title: string; passed: boolean }[] {
  const collect = (node: unknown, isCase: boolean): { title: string; passed: boolean }[] => {
    if (typeof node !== "object" || node === null) return [];
    if (Array.isArray(node)) return node.flatMap((each) => collect(each, isCase));
    if (!isCase) return Object.entries(node).flatMap(([tag, child]) => collect(child, tag === "testcase"));
    if ("skipped" in node) return [];
    const { "@_classname": group, "@_name": name } = node as Record<string, unknown>;
    return [{ title: [group, name].filter(Boolean).join(" › "), passed: !("failure" in node || "error" in node) }];
  };
  try {
    return collect(new XMLParser({ ignoreAttributes: false }).parse(xml), false);
  } catch {
    return [];
  }
}
