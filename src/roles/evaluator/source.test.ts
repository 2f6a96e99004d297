import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { condensed, sourceOverview, sourceTool } from "./source.ts";

function folderWith(files) {
  const folder = join(temporaryFolder(), "app");
  writeFiles(folder, files);
  const tool = sourceTool(folder, () => [join(folder, "../spec.md")]);
  return { folder, ask: (input) => tool.run(tool.input.parse(input)) };
}

test("condensed code keeps its behaviour, its own class names and the line of each function", () => {
  const code = [
    "import {\n  useState,\n} from 'react';\n",
    "export function Cart() {",
    '  return <ul className="flex gap-2\n    text-sm">',
    '    <li className="total">{sum * 2}</li>',
    "    <div><Row key={id} /></div>",
    "  </ul>;",
    "}",
    "const pay = () => {",
  ].join("\n");
  expect(condensed("Cart.jsx", code)).toBe(
    '=== Cart.jsx\n5: export function Cart() {\nreturn <ul>\n<li className="total">{sum * 2}</li>\n<Row /></ul>;}\n12: const pay = () => {',
  );
  expect(condensed("a.js", '"A flexible grid of plans",\n"flex gap-2",')).toBe('=== a.js\n"A flexible grid of plans",');
  expect(condensed("a.py", "import os\nif x:\n    y()\n")).toBe("=== a.py\nimport os\nif x:\n    y()");
});

test("a small app is shown whole, without its tests or copied components, and a large one is listed", async () => {
  const files = { "src/app.js": "OWN", "src/app.test.js": "TEST", "src/components/ui/card.tsx": "COPIED" };
  const small = await sourceOverview(
    folderWith({ ...files, "components.json": "{}", "README.md": "Password: ann" }).folder,
  );
  expect(small).toMatch(/app\.test\.js.*Password: ann.*=== src\/app\.js\nOWN/s);
  expect(small).not.toMatch(/TEST|COPIED/);
  const large = await sourceOverview(folderWith({ ...files, "src/big.js": "add(1);\n".repeat(20_000) }).folder);
  expect(large).toContain("- src/: app.js, app.test.js, big.js");
  expect(large).not.toContain("OWN");
});

test("several files are read in one call, and a long one from any line", async () => {
  const long = Array.from({ length: 9000 }, (_, index) => `say(${index + 1});`).join("\n");
  const { ask } = folderWith({
    "a.js": "A",
    "lib/b.js": "B",
    "lib/c.js": "Needle",
    "long.js": long,
    "../spec.md": "SPEC",
  });
  expect(await ask({ files: ["a.js", "lib", "../spec.md"], find: ["needle"] })).toBe(
    "lib/c.js:1: Needle\n=== a.js\nA\n=== lib/b.js\nB\n=== lib/c.js\nNeedle\nSPEC",
  );
  expect(await ask({ files: ["long.js", "a.js"] })).toMatch(/The reply is full here. Not shown: a.js.$/);
  expect(await ask({ files: ["long.js:9000"] })).toBe("=== long.js\nsay(9000);");
});

test("nothing outside the folder is shown, by a path or through a link", async () => {
  const { folder, ask } = folderWith({ "a.js": "A", "../private/key.js": "PRIVATE" });
  symlinkSync("../private/key.js", join(folder, "key.js"));
  symlinkSync("../private/key.js", join(folder, "README.md"));
  symlinkSync("../private", join(folder, "lib"));
  const files = ["key.js", "lib", "lib/key.js", "../private/key.js", join(folder, "../private"), "."];
  expect([await sourceOverview(folder), await ask({ files, find: ["priv"] })].join()).not.toContain("PRIVATE");
});
