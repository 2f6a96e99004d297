/** Whether the whole text fits a pattern in which `*` stands for anything. */
export function fitsWildcard(text: string, pattern: string): boolean {
  return new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*")}$`).test(text);
}
