import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { counterFiles } from "../../../test/support/counter.ts";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { copiesOfTarget } from "./target.ts";

test("an evaluator is shown a folder's code without its unignored credentials and data, which the app keeps", async () => {
  const [location, run] = [temporaryFolder(), temporaryFolder()];
  const secret = { ".env": "STRIPE_KEY=sk_test_1", "customers.sqlite": "", "certs/server.pem": "" };
  writeFiles(location, { ...counterFiles(), ...secret, ".env.example": "STRIPE_KEY=" });
  const snapshot = join(run, "snapshot");
  const tools = async () => ({ git: which.sync("git") });
  const copies = copiesOfTarget({ location }, { snapshot, scratch: join(run, "scratch"), tools });

  const filesIn = (folder) => readdirSync(folder, { recursive: true }).filter((name) => name !== "certs");
  const shown = filesIn(await copies.codeOf());
  expect(shown.sort()).toEqual([".env.example", ...Object.keys(counterFiles())].sort());
  expect(filesIn(snapshot)).toEqual(expect.arrayContaining(Object.keys(secret)));
});
