import { spawnSync } from "node:child_process";

const NOT_LATIN = /(?![\p{sc=Latin}\p{sc=Common}])\p{L}/u;

/** A server often has only Latin fonts. Checks still work there, but whoever looks at a screenshot sees boxes. */
export function adviceOnFonts(brief: string, env: NodeJS.ProcessEnv): string | undefined {
  const [letter] = NOT_LATIN.exec(brief) ?? [];
  if (!letter || process.platform !== "linux") return undefined;
  const fonts = spawnSync("fc-list", [`:charset=${letter.codePointAt(0)?.toString(16)}`, "family"], {
    env,
    timeout: 5000,
  });
  if (fonts.status !== 0 || fonts.stdout.length > 0) return undefined;
  return `No font here can draw "${letter}", so screenshots will show boxes. Install one: sudo apt-get install fonts-noto-cjk fonts-noto-core`;
}
