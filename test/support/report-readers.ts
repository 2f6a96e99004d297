// Reads reports back as other people's programs would.
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect } from "vitest";

const XML_CHARACTERS = /^[\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]*$/u;

/** Also checks that the file is well formed, and that its totals are those of its cases. */
export function readJunit(xml) {
  expect(xml).toMatch(XML_CHARACTERS);
  expect(XMLValidator.validate(xml)).toBe(true);
  const { testsuite } = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "",
    parseTagValue: false,
    isArray: (name) => name === "testcase",
  }).parse(xml).testsuites;
  const cases = testsuite.testcase.map((each) => {
    const result = ["failure", "error", "skipped"].find((name) => name in each) ?? "passed";
    return {
      name: each.name,
      group: each.classname,
      result,
      message: each[result]?.message,
      text: each[result]?.["#text"],
    };
  });
  const count = (result) => String(cases.filter((each) => each.result === result).length);
  expect(testsuite).toMatchObject({
    tests: String(cases.length),
    failures: count("failure"),
    errors: count("error"),
    skipped: count("skipped"),
  });
  return { testsuite, cases };
}

/** Every node of the text, parsed as GitHub's Markdown. */
export function markdownNodes(text) {
  const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];
  let nodes = [];
  const collect = () => (tree) => {
    nodes = flatten(tree);
  };
  renderToStaticMarkup(createElement(Markdown, { remarkPlugins: [remarkGfm, collect] }, text));
  return nodes;
}
