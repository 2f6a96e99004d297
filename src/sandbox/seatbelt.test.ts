import { expect, onTestFinished, test } from "vitest";
import { seatbelt } from "./seatbelt.ts";

test("the macOS profile denies reading, writing and moving a hidden path, after it allows the folder around it", async () => {
  const platform = Object.getOwnPropertyDescriptor(process, "platform");
  Object.defineProperty(process, "platform", { value: "darwin" });
  onTestFinished(() => void Object.defineProperty(process, "platform", platform));
  const [app, path] = ["/Users/me/app", "/Users/me/app/api/uploads"];
  const hidden = [{ path, isFolder: true, standIn: "", parents: [`${app}/api`] }];
  const rewrite = await seatbelt(
    { readable: [], links: [], hidden: [] },
    [],
  )({ home: "/Users/me/home", writable: [app], hidden });
  const rules = rewrite({ argv: ["true"], cwd: app, env: {} })
    .argv.at(-1)
    .replaceAll("\\", "")
    .split(/^(?=\((?:allow|deny) )/m);
  const lastWordOn = (operation, ...paths) =>
    rules
      .findLast((rule) => rule.split("\n")[0].includes(operation) && paths.some((each) => rule.includes(`"${each}"`)))
      .slice(1, 5);
  expect([
    lastWordOn("file-read*", app, path),
    lastWordOn("file-write*", app, path),
    lastWordOn("file-write-unlink", app, `${app}/api`),
  ]).toEqual(["deny", "deny", "deny"]);
});
