import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { filesText } from "./skeleton.ts";

test("text files are shown within the limit, and links, pictures and large files are only named", () => {
  const folder = temporaryFolder();
  const files = {
    "app/main.js": "start();\n",
    "app/long.js": "x".repeat(900),
    "app/lock.json": "y".repeat(9000),
    "app/logo.png": Buffer.from([137, 80, 0, 1]),
  };
  writeFiles(folder, { ...files, outside: "PRIVATE" });
  symlinkSync("../outside", join(folder, "app/link"));
  const paths = ["main.js", "long.js", "lock.json", "logo.png", "link", "deleted"];

  expect(filesText(join(folder, "app"), paths, 500)).toBe(
    '<file path="main.js">\nstart();\n</file>\n\nNot shown: long.js, lock.json, logo.png, link, deleted',
  );
  expect(filesText(join(folder, "app"), paths)).toMatch(/x{900}.*Not shown: lock.json, logo.png, link, deleted$/s);
  expect(filesText(folder, [])).toBe("");
});
