import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../../test/support/world.ts";
import { readChecks } from "../../checks/files.ts";
import { parseCriteria } from "../../domain/spec/criteria-list.ts";
import { UsageError } from "../../domain/util/errors.ts";
import { oneLine } from "../../domain/util/text.ts";
import { setupsFile } from "../../export/codegen/test-files.ts";
import { reportStub } from "../../sweep/probes/stub.ts";
import { adviceOnFonts } from "../preflight/fonts.ts";
import { loadSettings } from "./settings.ts";
import { readUserFile, readUserInput } from "./user-files.ts";
import { chooseWorkspace } from "./workspace-folder.ts";

const KINDS = {
  brief: {
    text: "A counter 计数器.\nSee @/etc/hostname",
    read: (file) => readUserFile(file, "brief").split(/\n+/).filter(Boolean),
  },
  criteria: {
    text: "# 标准\n- [ ] 点击加一\n2. It resets",
    read: (file) => parseCriteria(readUserFile(file, "criteria"), file),
  },
  settings: {
    text: "# 设置\nbudget: 7\nroles:\n  planner:\n    model: 模型\nonEnd: echo 好",
    read: (file) => loadSettings({ env: { HOME: "/nowhere" }, cwd: "/" }, {}, file),
  },
  checks: {
    text: "title: 加一\nsteps:\n  - do: fill\n    target: 'role=textbox[name=\"名字\"]'\n    value: 张三",
    read: async (file) => (await readChecks([file])).checks.map(({ check }) => check),
  },
};
const SAVINGS = [
  (text) => `\uFEFF${text}`,
  (text) => `${text}\n`.replaceAll("\n", "\r\n"),
  (text) => text.replaceAll("\n", "\r"),
  (text) => `\uFEFF\n\n${text}\n`.replaceAll("\n", "\r\n\r\n"),
];

function saved(content) {
  const folder = temporaryFolder();
  writeFiles(folder, { "my files/文件 1.yaml": content });
  return join(folder, "my files/文件 1.yaml");
}
const refusalOf = async (work) => {
  const error = await (async () => work())().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  return error.message;
};

test.each(Object.entries(KINDS))(
  "%s: the same with a byte-order mark, other line ends and blank lines",
  async (_, { text, read }) => {
    const expected = await read(saved(text));
    expect(JSON.stringify(expected)).toMatch(/\p{sc=Han}/u);
    for (const save of SAVINGS) expect(await read(saved(save(text)))).toEqual(expected);
  },
);

test.each(Object.entries(KINDS))(
  "%s: refused unread past its limit, and by name in another encoding",
  async (_, { text, read }) => {
    const huge = saved(text);
    // Too large for Node to read at all, and it takes no room on disk.
    truncateSync(huge, 2 ** 33);
    expect(await refusalOf(() => read(huge))).toMatch(/文件 1.*[15] MB/);
    for (const bytes of [Buffer.from(`\uFEFF${text}`, "utf16le"), Buffer.from([0xbc, 0xc6, 0xca, 0xfd])])
      expect(await refusalOf(() => read(saved(bytes)))).toMatch(/文件 1.*Save it as UTF-8/);
  },
);

test("standard input is refused as soon as it passes the limit, and a character may span two reads", async () => {
  function* endless() {
    for (;;) yield Buffer.alloc(65_536, "y");
  }
  expect(await refusalOf(() => readUserInput(endless(), "brief"))).toContain("limit of 1 MB");
  const bytes = [...Buffer.from("\uFEFF计数\r\n器")].map((byte) => Buffer.of(byte));
  expect(await readUserInput(bytes, "brief")).toBe("计数\n器");
});

test("criteria are taken up to their limits, and refused past them", async () => {
  expect(parseCriteria("a\n".repeat(999) + "字".repeat(2000), "f")).toHaveLength(1000);
  expect(await refusalOf(() => parseCriteria("a\n".repeat(1001), "f"))).toContain("over 1000 criteria");
  expect(await refusalOf(() => parseCriteria(`a\n${"字".repeat(2001)}`, "f"))).toContain("f:2 is over 2000");
});

test.each([
  ["Build me a shift planner for a bakery", "shift-planner-bakery"],
  ["请帮我做一个面包店排班工具，支持换班。", "面包店排班工具"],
  ["# 需求文档\n很多字", "需求文档"],
  ["字".repeat(300), "字".repeat(16)],
  ["किताबों की दुकान", "किताबों-की-दुकान"],
  ["../?!", "app"],
])("the folder for %j is %s", (brief, name) => {
  const cwd = temporaryFolder();
  expect(chooseWorkspace({ cwd, env: { WHETSTONE_HOME: "/nowhere" } }, brief)).toBe(join(cwd, name));
});

test("Chinese takes two columns a character, and can name an exported set-up", () => {
  expect([oneLine("一二三四", 8), oneLine("一二三四五", 8), oneLine("abcdefghi", 8)]).toEqual([
    "一二三四",
    "一二三…",
    "abcdefg…",
  ]);
  expect(setupsFile({ "已登录 admin": [{ do: "reload" }] }).text).toContain("function 已登录Admin(");
});

test.each([
  ["该功能开发中", ["error"]],
  ["新品即将上线", ["warning"]],
  ["任务状态：开发中", []],
])("the sweep reads a click answered with %s as %j", (line, severities) => {
  const found = [];
  reportStub({ trail: [{ control: { name: "导出" } }], found: ({ severity }) => found.push(severity) }, [line]);
  expect(found).toEqual(severities);
});

test("the user is told when no font can draw the brief's script", () => {
  const folder = temporaryFolder();
  writeFiles(folder, { "fonts.conf": "<fontconfig></fontconfig>" });
  const env = { PATH: process.env.PATH, HOME: folder, FONTCONFIG_FILE: join(folder, "fonts.conf") };
  expect(adviceOnFonts("A 计数器", env)).toContain('"计"');
  expect(adviceOnFonts("Un café", env)).toBeUndefined();
});
