import { readFile } from "node:fs/promises";
import { html } from "hono/html";
import type { Item } from "../domain/overview.ts";
import type { Digest } from "./digest.ts";
import { plain } from "./plain.ts";

const MARKS: Partial<Record<Item["tone"], string>> = { good: "✓", bad: "✗", open: "?", warning: "!" };

/** One page that opens offline, for a replay or a sweep. These have no journal, which a run's report is drawn from. */
export async function digestPage({ title, outcome, reason, facts, sections, pictures = [] }: Digest): Promise<string> {
  const item = ({ tone, text, detail }: Item) =>
    html`<li><b class="${tone}" aria-hidden="true">${MARKS[tone]}</b><div>${plain(text)}${detail && html`<pre>${plain(detail)}</pre>`}</div></li>`;
  const figures = await Promise.all(
    pictures.map(async ({ caption, path }) => {
      const source = `data:image/jpeg;base64,${await readFile(path, "base64")}`;
      return html`<figure><img src="${source}" alt="The app"><figcaption>${plain(caption)}</figcaption></figure>`;
    }),
  );
  return String(
    await html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>${plain(title)}: ${outcome}</title>
<style>
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
  body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
  h1 { line-height: 1.2; }
  h2 { margin-top: 2rem; font-size: 1.1rem; }
  ul { padding: 0; }
  li { display: grid; grid-template-columns: 1.5rem minmax(0, 1fr); padding: 0.5rem 0; border-top: 1px solid #8884; }
  pre { margin: 0.5rem 0 0; padding: 0.75rem; background: #8882; font-size: 0.85rem; white-space: pre-wrap; }
  .good, .passed { color: light-dark(#17663a, #6fd39a); }
  .bad, .failed { color: light-dark(#b3261e, #ff9a8f); }
  .open, .warning { color: light-dark(#7d5500, #ecc35c); }
  .pictures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr)); gap: 1rem; }
  figure { margin: 0; }
  img { box-sizing: border-box; width: 100%; border: 1px solid #8888; }
</style>
<main>
<h1>${plain(title)}: <span class="${outcome}">${outcome}</span></h1>
<p>${plain(reason)} ${facts.map((fact) => `${plain(fact)}. `)}</p>
${sections.map(({ title, items }) => html`<h2>${title} (${items.length})</h2><ul>${items.map(item)}</ul>`)}
${figures.length > 0 ? html`<h2>Pictures</h2><div class="pictures">${figures}</div>` : ""}
</main>
</html>
`,
  );
}
