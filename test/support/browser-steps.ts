import { parse } from "yaml";

/** Steps written one a line, as in a check file but without the dash and the braces. */
export const steps = (strings) =>
  strings.raw[0]
    .trim()
    .split("\n")
    .map((line) => parse(`{ ${line.replaceAll("\\$", "$")} }`));
