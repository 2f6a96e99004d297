import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import which from "which";
import { temporaryFolder, writeFiles } from "../../test/support/world.ts";
import { Checkpoints } from "./checkpoints.ts";
import { filesUnder } from "./files.ts";

async function merged(base, own, other) {
  const folder = temporaryFolder();
  const checkpoints = await Checkpoints.open(which.sync("git"), temporaryFolder(), folder);
  const save = (files) => {
    rmSync(folder, { recursive: true });
    mkdirSync(folder);
    writeFiles(folder, files);
    return checkpoints.save();
  };
  const sides = { base: await save(base), own: await save(own), other: await save(other) };
  const { checkpoint, conflicts } = await checkpoints.merge(sides);
  const out = temporaryFolder();
  await checkpoints.extract(checkpoint, out);
  return {
    files: Object.fromEntries(filesUnder(out).map((name) => [name, readFileSync(join(out, name), "utf8")])),
    conflicts: Object.fromEntries(conflicts.map(({ path, kind }) => [path, kind])),
    unresolved: (await checkpoints.unresolvedIn(checkpoint)).map(({ path }) => path).sort(),
  };
}

test("changes to different lines and files are all kept, byte for byte", async () => {
  const [name, lines] = ["-ü :x.js", (first, last) => `${first}\r\n2\r\n3\r\n4\r\n${last}\r\n\n`];
  expect(
    await merged(
      { [name]: lines("1", "5"), gone: "x" },
      { [name]: lines("één", "5"), "a/new": "a" },
      { [name]: lines("1", "五"), gone: "x", "a/other": "b" },
    ),
  ).toEqual({ files: { [name]: lines("één", "五"), "a/new": "a", "a/other": "b" }, conflicts: {}, unresolved: [] });
});

test("no kind of conflict loses what either side wrote, but for a lock file", async () => {
  const { files, conflicts, unresolved } = await merged(
    { "app.js": "old\n", edited: "old", "web/package-lock.json": "1\n\n\n\n2\n", "logo.png": "\0old" },
    {
      "app.js": "mine\n",
      "web/package-lock.json": "mine\n\n\n\n2\n",
      "logo.png": "\0mine",
      util: "mine",
      "db/migrations/002_a/up.sql": "a",
    },
    {
      "app.js": "theirs\n",
      edited: "theirs",
      "web/package-lock.json": "1\n\n\n\ntheirs\n",
      "logo.png": "\0theirs",
      "util/index.js": "theirs",
      "db/migrations/002_b/up.sql": "b",
    },
  );
  expect(conflicts).toEqual({
    "app.js": "lines",
    edited: "deleted",
    "web/package-lock.json": "lock",
    "logo.png": "displaced",
    util: "displaced",
    "db/migrations": "migrations",
  });
  expect(files).toMatchObject({
    "app.js": "<<<<<<< your work\nmine\n=======\ntheirs\n>>>>>>> merged meanwhile\n",
    edited: "theirs",
    "web/package-lock.json": "1\n\n\n\ntheirs\n",
    "logo.png": "\0theirs",
    "logo.png.unmerged": "\0mine",
    "util.unmerged": "mine",
    "util/index.js": "theirs",
  });
  expect(unresolved).toEqual(["app.js", "logo.png", "util"]);
});

test("whatever either side wrote is in the merge, and a merge with no conflict is the same both ways", async () => {
  const tree = (word) => fc.dictionary(fc.constantFrom("a", "b", "c"), fc.constantFrom("old\n", word));
  await fc.assert(
    fc.asyncProperty(tree("old\n"), tree("mine\n"), tree("theirs\n"), async (base, own, other) => {
      const { files, conflicts } = await merged(base, own, other);
      for (const [name, text] of [...Object.entries(own), ...Object.entries(other)])
        if (text !== base[name]) expect(files[name]).toContain(text);
      if (Object.keys(conflicts).length === 0) expect((await merged(base, other, own)).files).toEqual(files);
    }),
    { seed: 1, numRuns: 8 },
  );
});
