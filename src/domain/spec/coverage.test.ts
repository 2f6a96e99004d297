import fc from "fast-check";
import { expect, test } from "vitest";
import { STORY, specWith } from "../../../test/support/counter.ts";
import { coveredSpec, joined, PassageCoverage, portionsOf, whyNoAccount } from "./coverage.ts";
import { withInherited } from "./inherited-spec.ts";
import { passagesOf } from "./passages.ts";
import { criteriaOf, numberSpec, SpecDraft } from "./spec.ts";

const DOCUMENT = `# Shop

Some history. It began in a shed.

## Cart
- REQ-1. A cart must hold at most 50 items, e.g. Mugs.
- 2. Prices are shown to two places, as in 3.50 and in every other place that
  shows a price.
a) one more

| Field | Rule |
| ----- | ---- |
| Name  | Required. Unique. |

\`\`\`
# not a heading
  Nor. Two.

total = 5
\`\`\`
### Export to CSV
## 订单
用户可以下单。库存不足时必须提示“缺货。”并拒绝！`;

test("a document is cut into sentences, items and rows, under its headings", () => {
  expect(passagesOf(DOCUMENT).map(({ under, text }) => [under.join("/"), text])).toEqual([
    ["Shop", "Some history."],
    ["Shop", "It began in a shed."],
    ["Shop/Cart", "- REQ-1. A cart must hold at most 50 items, e.g. Mugs."],
    ["Shop/Cart", "- 2. Prices are shown to two places, as in 3.50 and in every other place that shows a price."],
    ["Shop/Cart", "a) one more"],
    ["Shop/Cart", "| Field | Rule |"],
    ["Shop/Cart", "| Name  | Required. Unique. |"],
    ["Shop/Cart", "# not a heading\n  Nor. Two."],
    ["Shop/Cart", "total = 5"],
    ["Shop/Cart", "Export to CSV"],
    ["Shop/订单", "用户可以下单。"],
    ["Shop/订单", "库存不足时必须提示“缺货。”并拒绝！"],
  ]);
  expect(passagesOf(DOCUMENT.replaceAll("\n", "\r\n"))).toEqual(passagesOf(DOCUMENT));
});

test.each(["JSON", "c++", "json5", " js"])("a block of %s ends at its fence, and what follows is prose", (language) => {
  const passages = passagesOf(`\`\`\`${language}\nx = 1\n\`\`\`\n# Rules\n- One holds.\n- Two holds.`);
  expect(passages.map(({ text }) => text)).toEqual(["x = 1", "- One holds.", "- Two holds."]);
});

test.each([
  ["```js title=cart.js\n# x = 1\n```", "title=cart.js\n# x = 1"],
  ["~~~ {.py}\n# x = 1\n~~~~", "{.py}\n# x = 1"],
  ["````md\n# x\n```js\n~~~\n```\n````", "# x\n```js\n~~~\n```"],
  ["```x``` is code in a line.", "```x``` is code in a line."],
])("only a fence's own twin closes it, whatever follows the language: %j", (code, kept) => {
  expect(passagesOf(`${code}\n# Rules\nOne holds.`).map(({ under, text }) => [under, text])).toEqual([
    [[], kept],
    [["Rules"], "One holds."],
  ]);
});

test("underlined headings, tables without outer bars and fences in lists are read as Markdown has them", () => {
  const brief =
    "Shop\n====\nName | Rule\n--- | ---\nAge | Needed. Whole.\n\nCart\n----\n- ```sh\n  # run. It\n- # of items shows.\n---";
  for (const text of [brief, brief.replace(/^/gm, "    ")]) {
    expect(passagesOf(text).map(({ under, text }) => [under.length, text])).toEqual([
      [1, "Name | Rule"],
      [1, "Age | Needed. Whole."],
      [2, "# run. It"],
      [2, "- # of items shows."],
    ]);
  }
});

test("no word of any brief is lost, and every passage is in exactly one portion", () => {
  const glue = fc.constantFrom(
    " ",
    ". ",
    "。",
    "\n",
    "\n\n",
    "\n# ",
    "\n## ",
    "\n- ",
    "\n```\n",
    "\n| ",
    "\n===\n",
    "\n--- | ---\n",
    " | ",
    "\n> ",
    "\n  ",
    "\n<!-- ",
    " -->\n",
    " word".repeat(12),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(glue, fc.constantFrom("w", "W")), { size: "large" }), (parts) => {
      const words = parts.map(([, letter], index) => `${letter}${index}x`);
      const passages = passagesOf(parts.map(([before], index) => before + words[index]).join(""));
      const kept = passages.map(({ under, text }) => `${under} ${text}`).join(" ");
      expect(words.filter((word) => !kept.includes(word))).toEqual([]);
      expect(portionsOf(passages).flat()).toEqual(passages);
    }),
    { seed: 5 },
  );
  const endless = "字😀".repeat(140_000);
  expect(
    passagesOf(endless)
      .map(({ text }) => text)
      .join(""),
  ).toBe(endless);
});

const passages = passagesOf(
  `# Rules\n${[1, 2, 3, 4, 5, 6].map((number) => `Rule ${number} must hold.`).join("\n")}\nThanks.`,
);
const draft = numberSpec(SpecDraft.parse(specWith(STORY)));

test.each([
  [{ covered: [{ story: "F1.1", passages: [2, 3, 4] }], background: [7] }, undefined],
  [{ covered: [{ story: "F1.1", passages: [2, 3, 4, 5] }] }, /over 4 passages.*F1.1/],
  [{ add: [{ feature: "All", text: "The rules hold.", passages: [2, 3, 4, 5, 6] }] }, /over 4 passages/],
  [{ add: [2, 3, 4].map((number) => ({ feature: "A", text: "Nice", kind: "judged", passages: [number] })) }, /judged/],
  [{ covered: [{ story: "F9.9", passages: [2] }] }, /not in the spec: F9.9/],
  [{ background: [2, 7] }, /not background: 2\./],
  [{ background: [8] }, /not in this portion: 8/],
])("an account is held to the brief: %j", (account, objection) => {
  const earlier = PassageCoverage.parse({ covered: [{ story: "F1.1", passages: [1] }] });
  expect(whyNoAccount(PassageCoverage.parse(account), passages, draft, earlier)).toEqual(
    objection && expect.stringMatching(objection),
  );
});

test("each passage ends as a story's quote, a criterion of its own or a line that the user is shown", () => {
  const inherited = {
    ...draft,
    features: [{ title: "Old", criteria: [{ id: "E1", text: "Old", source: "earlier" }] }],
  };
  const account = joined([
    PassageCoverage.parse({ covered: [{ story: "F1.1", passages: [1] }], background: [7] }),
    PassageCoverage.parse({
      add: [
        { feature: "Counting", text: "Two", passages: [2] },
        { feature: "New", text: "Three and four", passages: [3, 4] },
      ],
      untestable: [{ reason: "It takes a year", passages: [5] }],
    }),
  ]);
  const spec = coveredSpec(withInherited(draft, inherited, []), passages, account);
  expect(criteriaOf(spec).map(({ id, text, quotes }) => [id, text, quotes?.join(" ")])).toEqual([
    ["F1.1", STORY.text, "Rule 1 must hold."],
    ["F1.2", "Two", "Rule 2 must hold."],
    ["F2.1", "Three and four", "Rule 3 must hold. Rule 4 must hold."],
    ["F3.1", "Rule 6 must hold.", undefined],
    ["E1", "Old", undefined],
  ]);
  expect(spec.assumptions).toEqual([
    'Not tested: "Rule 5 must hold." (It takes a year)',
    expect.stringContaining("1 passage of the brief asked for nothing"),
  ]);
  expect(criteriaOf(draft)).toHaveLength(1);
});
