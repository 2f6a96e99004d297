const variableFor = (flag) => `npm_config_${flag.replace(/^--(no-)?/, "").replaceAll("-", "_")}`;

/** With no `--` before them, npm takes a script's flags for its own settings. Gives one of these that it took. */
export function keptFlag(flags, env) {
  // `yes` is a common line in an .npmrc, and to lose it only brings a question.
  return flags.find((flag) => flag !== "--yes" && variableFor(flag) in env);
}
