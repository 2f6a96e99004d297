const LONGEST_NAME = 52;

/** Gives each title a file name that says what it shows, and that none of `taken` or an earlier title has. */
export function namer(taken: Iterable<string> = []): (title: string) => string {
  const used = new Set(["setups", ...taken].map((name) => name.toLowerCase()));
  return (title) => {
    const stem = nameOf(title);
    let name = stem;
    for (let count = 2; used.has(name); count++) name = `${stem}-${count}`;
    used.add(name);
    return name;
  };
}

function nameOf(title: string): string {
  const words = title
    .normalize()
    .toLowerCase()
    .replace(/['’]/g, "")
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["check"];
  const whole = words.join("-");
  if (whole.length <= LONGEST_NAME) return whole;
  // Cut between words where there are any, and never inside a character.
  return whole.slice(0, LONGEST_NAME + 1).replace(/-[^-]*$|[\ud800-\udbff]$/, "");
}
