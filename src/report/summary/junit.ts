import XmlBuilder from "fast-xml-builder";
import { oneLine, wholeCharacters } from "../../domain/util/text.ts";
import { plain } from "../terminal-safe.ts";
import type { Case, Digest } from "./digest.ts";

const ELEMENTS = { failed: "failure", open: "error", skipped: "skipped" } as const;

/** XML 1.0 has no way to write most control characters, half of a surrogate pair, U+FFFE or U+FFFF. */
const writable = (text: string): string => wholeCharacters(plain(text)).replace(/[\uFFFE\uFFFF]/g, "");
const attribute = (text: string): string => oneLine(writable(text), 1000);

/** JUnit XML, in the part of the format that Jenkins, GitLab and the GitHub actions all read. */
export function junitReport({ title, cases, startedAt, activeMs }: Digest): string {
  const count = (wanted: Case["result"]): number => cases.filter(({ result }) => result === wanted).length;
  const totals = {
    name: attribute(title),
    tests: cases.length,
    failures: count("failed"),
    errors: count("open"),
    time: (activeMs / 1000).toFixed(3),
  };
  const testsuite = {
    $: { ...totals, skipped: count("skipped"), timestamp: new Date(startedAt).toISOString().slice(0, 19) },
    testcase: withOwnNames(cases).map(testcase),
  };
  const builder = new XmlBuilder({
    format: true,
    ignoreAttributes: false,
    attributesGroupName: "$",
    attributeNamePrefix: "",
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${builder.build({ testsuites: { $: totals, testsuite } })}`;
}

/** Readers key a test by its class and name, and of two alike they keep one, which may be the one that passed. */
function withOwnNames(cases: Case[]): Case[] {
  const taken = new Set<string>();
  return cases.map((each) => {
    const [group, given] = [attribute(each.group), attribute(each.name)];
    let name = given;
    for (let copy = 2; taken.has(`${group}\n${name}`); copy++) name = `${given} (${copy})`;
    taken.add(`${group}\n${name}`);
    return { ...each, group, name };
  });
}

function testcase({ group, name, result, label = result, detail = "", file }: Case): object {
  const $ = { classname: group, name, ...(file && { file: attribute(file) }), time: 0 };
  if (result === "passed") return { $, ...(detail && { "system-out": writable(detail) }) };
  const [headline = ""] = detail.split("\n");
  const message = attribute(headline.startsWith(label) ? headline : [label, headline].filter(Boolean).join(": "));
  const body = result === "skipped" ? { $: { message } } : { $: { message, type: label }, "#text": writable(detail) };
  return { $, [ELEMENTS[result]]: body };
}
