// The app's source as an evaluator reads it: where to aim, in few tokens.
import { lstatSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { z } from "zod";
import { defineTool, Refusal, type Tool } from "../../domain/ports/tool.ts";
import { oneLine, someOf } from "../../domain/util/text.ts";
import { bullets, paragraphs } from "../../domain/views/documents.ts";
import { filesUnder, readInside } from "../../workspace/files.ts";

const CODE = /\.([cm]?[jt]sx?|vue|svelte|astro|html|py|sql|rb|go|php|java|kt|rs|cs|exs?)$/;
const NOT_THE_APP =
  /(^|\/)(\.|(e2e|tests?|__tests__|vendor|dist|build)\/|test_[^/]*$)|\.(test|spec|config|min|d)\.\w+$|^start\.mjs$/;
/** The components that shadcn/ui copies into a project. */
const LIBRARY = /(^|\/)(components\/ui\/|hooks\/use-(toast|mobile)\.)/;

const UTILITY = /\b((flex|grid)\b|[mp][xytblr]?-\d|[wh]-[\d[]|(text|bg|gap|space|font|border|col)-)/.source;
/** What says nothing of an app's behaviour, in the order in which it is taken out. */
const LEFT_OUT = [
  /^import ([\w\s{},*$]{0,2000} from )?["'][^"'\n]+["'];?$/gm,
  /^export default \w+;$/gm,
  /^(export )?interface \w+Props\b.*\{$[^}]*^\}/gm,
  new RegExp(` ?\\bclass(Name)?="(?=[^"]*${UTILITY})[^"]*"`, "g"),
  new RegExp(`^ *(["'])(?=[^"'\\n]*${UTILITY})[a-z\\d :/.[\\]%-]+\\1,$`, "gm"),
  / (key=\{[^{}]*\}|(variant|size)="\w+")/g,
  /<div\s*>|<\/div>|<meta [^>]*>|\{\/\*[^*]*\*\/\}/g,
];
const CLOSING_TAG = /<\/[A-Z][\w.]*>/g;
const LONG_WORDS = /(?<=["'`])([^"`\n;{}<>=]{120})[^"`\n;{}<>=]{40,}/g;
const OPENS_FUNCTION = /\b(function|def)\b|=> \{$/;
const ONLY_CLOSES = /^(<\/[\w.]*>|[)\]}>/;,])+$/;

/** In characters. A source that is longer than this when condensed is listed, and read on request. */
const WHOLE_SOURCE = 80_000;
const REPLY = 45_000;
const README = 1500;
const MOST_FOLDERS = 60;
const MOST_HITS = 40;

/** Notes are left out too, as they would bring the builder's own account before its judge. */
export const isOwnCode = (file: string): boolean => CODE.test(file) && !NOT_THE_APP.test(file);

/** Code without what says nothing of its behaviour. A line that opens a function keeps its number. */
export function condensed(path: string, code: string): string {
  const keepLines = (gone: string): string => gone.replace(/[^\n]/g, "");
  const bare = LEFT_OUT.reduce((text, pattern) => text.replace(pattern, keepLines), code);
  const lines = bare.replace(CLOSING_TAG, "</>").replace(LONG_WORDS, "$1…");
  const isIndented = /\.(py|ya?ml|md)$/.test(path);
  const shown = lines.split("\n").map((whole, index) => {
    const line = isIndented ? whole.trimEnd() : whole.trim();
    if (!line || ONLY_CLOSES.test(line)) return line;
    return `\n${OPENS_FUNCTION.test(line) ? `${index + 1}: ` : ""}${line}`;
  });
  return `=== ${path}${shown.join("")}`;
}

/** A small app's own code in full, and the names of its other files. */
export async function sourceOverview(folder: string): Promise<string> {
  const files = filesUnder(folder).sort();
  const hasLibrary = files.some((file) => basename(file) === "components.json");
  const own = files.filter((file) => isOwnCode(file) && !(hasLibrary && LIBRARY.test(file)));
  const sizeOf = (file: string): number => lstatSync(join(folder, file)).size;
  const mayFit = own.length <= 200 && own.reduce((sum, file) => sum + sizeOf(file), 0) <= 3 * WHOLE_SOURCE;
  const texts: string[] = [];
  for (const file of mayFit ? own : []) texts.push(condensed(file, (await readInside(folder, file)) ?? ""));
  const shown = texts.join("\n").length <= WHOLE_SOURCE ? texts : [];

  const folders = new Map<string, string[]>();
  for (const file of files.filter((each) => shown.length === 0 || !own.includes(each))) {
    const names = folders.get(dirname(file)) ?? [];
    names.push(basename(file));
    folders.set(dirname(file), names);
  }
  const listed = [...folders].slice(0, MOST_FOLDERS).map(([name, names]) => {
    return `${name}/: ${someOf(names, hasLibrary && LIBRARY.test(`${name}/`) ? 2 : 30)}`;
  });
  if (folders.size > MOST_FOLDERS) listed.push(`and ${folders.size - MOST_FOLDERS} more folders`);
  const readme = await readInside(folder, "README.md");
  return paragraphs(
    listed.length > 0 && `Files${shown.length > 0 ? " that are not shown below" : ""}:\n${bullets(listed)}`,
    // It may hold the sample sign-ins.
    readme && /password|sign.?in|log.?in|account/i.test(readme) && `=== README.md\n${oneLine(readme, README)}`,
    shown.join("\n"),
  );
}

/** `documents` are files outside the folder that can be read too. */
export function sourceTool(folder: string, documents: () => string[]): Tool {
  async function read(wanted: string, all: string[]): Promise<string[]> {
    const [, name = wanted, from = "1"] = /^(.+):(\d+)$/.exec(wanted) ?? [];
    const path = resolve(folder, name);
    if (documents().includes(path)) return [(await readInside(dirname(path), basename(path))) ?? ""];
    const inside = relative(folder, path);
    const files = all.filter((file) => file === inside || dirname(file) === (inside || "."));
    const texts: string[] = [];
    for (const file of files) {
      const text = await readInside(folder, file);
      if (text === undefined || text.includes("\0")) continue;
      const lines = text.split("\n").map((line, index) => (index + 1 < Number(from) ? "" : line));
      texts.push(condensed(file, lines.join("\n")));
    }
    return texts.length > 0 ? texts : [`${name} does not exist, or is not text of at most 1 MB.`];
  }

  async function search(words: string[], all: string[]): Promise<string> {
    const hits: string[] = [];
    for (const file of all.filter((each) => !/lock\b|\.min\./.test(basename(each)))) {
      if (hits.length > MOST_HITS) break;
      const text = (await readInside(folder, file)) ?? "";
      for (const [index, line] of text.includes("\0") ? [] : text.split("\n").entries()) {
        if (words.some((word) => line.toLowerCase().includes(word.toLowerCase())))
          hits.push(`${file}:${index + 1}: ${oneLine(line, 200)}`);
      }
    }
    const more = hits.length > MOST_HITS ? "\nThere are more. Use rarer words." : "";
    return hits.length > 0 ? hits.slice(0, MOST_HITS).join("\n") + more : "No line holds any of those words.";
  }

  return defineTool({
    name: "source",
    description: "Read the app's source, condensed, or find its exact lines.",
    input: z.strictObject({
      files: z.array(z.string()).default([]).describe("Files or folders. FILE:200 starts at that line"),
      find: z.array(z.string().min(1)).default([]).describe("Plain texts, of which a line must hold one"),
    }),
    async run({ files, find }) {
      if (files.length + find.length === 0) throw new Refusal("Give `files` or `find`.");
      const all = filesUnder(folder);
      const found = find.length > 0 ? [await search(find, all)] : [];
      const texts = [...found, ...(await Promise.all(files.map((wanted) => read(wanted, all)))).flat()];
      const whole = texts.join("\n");
      if (whole.length <= REPLY) return whole;
      const unread = [...whole.slice(REPLY).matchAll(/^=== (.+)/gm)].map(([, name = ""]) => name);
      return `${whole.slice(0, REPLY)}\nThe reply is full here.${unread.length > 0 ? ` Not shown: ${someOf(unread, 40)}.` : ""}`;
    },
  });
}
