import { EventEmitter } from "node:events";
import { expect, test } from "vitest";
import { PageLog } from "./page-log.ts";

test("of an outside host's failed pictures one is news, and every failed call or file of the app's own is", () => {
  const [pageLog, page] = [new PageLog([new URL("http://localhost:3000")]), new EventEmitter()];
  pageLog.watch(page);
  const fail = (url, type) =>
    page.emit("requestfailed", {
      url: () => url,
      method: () => "GET",
      resourceType: () => type,
      isNavigationRequest: () => false,
      failure: () => ({ errorText: "gone" }),
    });
  for (const name of ["a", "b"]) {
    fail(`https://photos.example/${name}`, "image");
    fail(`https://photos.example/api/${name}`, "fetch");
    fail(`http://localhost:3000/${name}`, "image");
  }
  expect(pageLog.news().map((line) => line.split(" ")[1])).toEqual([
    "https://photos.example/a",
    "https://photos.example/api/a",
    "/a",
    "https://photos.example/api/b",
    "/b",
  ]);
});
