import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../test/support/world.ts";
import { findUserData } from "./user-data.ts";

const CODE = ["index.html", "api/server.js", "api/seed.db", "media/.gitkeep", "src/uploads/form.js"];

/** What is found once the user has left `ignored` and `unignored` files beside the code. */
function found({ ignored = [], unignored = [], links = {}, ...more }) {
  const workspace = temporaryFolder();
  const kept = [...new Set([...CODE, ...unignored])];
  writeFiles(workspace, Object.fromEntries([...kept, ...ignored].map((file) => [file, "x"])));
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(workspace, name));
  const edited = unignored.map((path) => ({ path, isNew: !CODE.includes(path) }));
  const all = [...kept, ...ignored];
  return findUserData({ workspace, known: [], all, kept, edited, since: 0, isConfined: true, ...more });
}

test.each([
  [{ ignored: ["api/customers.json", "var/store/a", "var/store/b"] }, ["api/customers.json", "var"]],
  [{ ignored: ["media/a.png", "media/b.png"] }, ["media"]],
  [{ ignored: ["config/.env"], unignored: [".env.local", ".env.example"] }, [".env.local", "config/.env"]],
  [
    { unignored: ["Shop.SQLITE3", "Shop.SQLITE3-wal", "api/seed.db"] },
    ["Shop.SQLITE3", "Shop.SQLITE3-wal", "api/seed.db"],
  ],
  [{ unignored: ["api/uploads/scan.pdf", ".data.bak/rows", "nohup.out"] }, [".data.bak", "api/uploads", "nohup.out"]],
  [{ ignored: ["dist/app.js", "api/build/app.db"] }, ["api/build"]],
  [{ ignored: ["kept/rows"], links: { ".data": "kept" }, since: Number.POSITIVE_INFINITY }, [".data", "kept"]],
])("%j is the user's data", (left, paths) => {
  expect(found(left)).toEqual(paths);
});

test.each([
  { unignored: ["notes.md", "index.html", "src/uploads/form.js", "src/uploads/resize.ts", "data/products.csv"] },
  { ignored: ["dist/index.html", "web/.next/a", "e2e/test-results/a.png", "tsconfig.tsbuildinfo"] },
  { ignored: ["the-generators.log", "scratch.db"], since: Number.POSITIVE_INFINITY },
  { known: ["since-deleted.db"] },
])("%j is not", (left) => {
  expect(found(left)).toEqual([]);
});
