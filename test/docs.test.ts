import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Settings } from "../src/domain/settings/settings.ts";
import { loadPrompts } from "../src/roles/prompts.ts";

const root = join(import.meta.dirname, "..");
const read = (file) => readFileSync(join(root, file), "utf8");
const manual = readdirSync(join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
const anchorsIn = (file) =>
  [...read(file).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the docs leads to a file, and to a heading that it has", () => {
  const pages = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "prompts/README.md", ...manual];
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      return existsSync(join(root, file)) && (!anchor || anchorsIn(file).includes(anchor)) ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("the README lists every page of the manual", () => {
  expect(manual.filter((page) => !read("README.md").includes(`(${page}`))).toEqual([]);
});

const notNamedIn = (file, names) => names.filter((name) => !read(file).includes(`\`${name}\``));

test("the manual names every setting, and the index every prompt", () => {
  expect(notNamedIn("docs/settings.md", Object.keys(Settings.shape))).toEqual([]);
  expect(notNamedIn("prompts/README.md", [...loadPrompts().keys()])).toEqual([]);
});
