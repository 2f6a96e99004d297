import { parse } from "dotenv";
import { UsageError } from "../../domain/util/errors.ts";
import { readUserFile } from "./user-files.ts";

/** One setting or one other line. It finds what dotenv would cut or skip in silence; dotenv reads the values. */
const STATEMENT =
  /^[^\S\n]*(?:(?:export[^\S\n]+)?(?<name>[\w.-]+)(?:[^\S\n]*=|:[^\S\n])(?:[^\S\n]*(?<quote>["'`])(?:\\\k<quote>|(?!\k<quote>)[\s\S])*\k<quote>[^\S\n]*(?:#.*)?$|(?<bare>.*))|(?<other>.*))/gm;

export interface EnvFile {
  values: Record<string, string>;
  /** The numbers of the lines that are neither a setting nor a comment. */
  skipped: number[];
}

/** No message quotes a value, since it may be a secret. */
export function readEnvFile(file: string): EnvFile {
  const text = readUserFile(file, "app-env");
  const values: Record<string, string> = {};
  const skipped: number[] = [];
  let [line, counted] = [1, 0];
  for (const { 0: statement, index, groups: { name, bare, other = "" } = {} } of text.matchAll(STATEMENT)) {
    line += text.slice(counted, index).split("\n").length - 1;
    counted = index;
    const doubt = name && bare !== undefined && doubtAbout(name, bare);
    if (doubt) throw new UsageError(`Line ${line} of ${file}: ${doubt}`);
    if (name) Object.assign(values, parse(statement));
    else if (/^[^#]/.test(other.trim())) skipped.push(line);
  }
  if (Object.keys(values).length === 0) {
    throw new UsageError(`${file} is not a list of settings. Write each as NAME=value on a line of its own.`);
  }
  return { values, skipped };
}

function doubtAbout(name: string, bare: string): string | undefined {
  const value = bare.replace(/\s#.*/, "").trim();
  if (/^["'`“”‘’„]/.test(value))
    return `the value of ${name} begins with a quotation mark, but is not enclosed in a pair of straight ones. Write ${name}='...'.`;
  if (value.includes("#"))
    return `the # in the value of ${name} could be a part of it, or begin a comment. Write ${name}='...' to keep it, or put a space before a comment.`;
  if (/^-----BEGIN [^-]+-----$|^[[{]$/.test(value))
    return `the value of ${name} seems to go on over several lines. Put all of it in quotation marks: ${name}='...'.`;
  return undefined;
}
