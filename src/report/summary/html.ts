import { readFile } from "node:fs/promises";
import { html } from "hono/html";
import type { Item } from "../../domain/views/overview.ts";
import { type Html, renderPage } from "../page/page.ts";
import { plain } from "../terminal-safe.ts";
import type { Digest } from "./digest.ts";

const MARKS: Partial<Record<Item["tone"], string>> = { good: "✓", bad: "✗", open: "?", warning: "!" };

const STYLE = `
body { overflow-wrap: anywhere; }
ul { max-width: none; padding: 0; }
li { display: grid; grid-template-columns: 1.5rem minmax(0, 1fr); padding: 0.5rem 0; border-top: 1px solid var(--rule); }
li pre { margin: 0.5rem 0 0; }
.open { color: var(--warning); }
.pictures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr)); gap: 1rem; }
figure { margin: 0; }
img { border: 1px solid var(--rule); }`;

/** One page that opens offline, for a replay or a sweep. These have no journal, which a run's report is drawn from. */
export async function digestPage({ title, outcome, reason, facts, sections, pictures = [] }: Digest): Promise<string> {
  const item = ({ tone, text, detail }: Item): Html =>
    html`<li><b class="${tone}" aria-hidden="true">${MARKS[tone]}</b><div>${plain(text)}${detail && html`<pre>${plain(detail)}</pre>`}</div></li>`;
  const figures = await Promise.all(
    pictures.map(async ({ caption, path }) => {
      const source = `data:image/jpeg;base64,${await readFile(path, "base64")}`;
      return html`<figure><img src="${source}" alt="The app"><figcaption>${plain(caption)}</figcaption></figure>`;
    }),
  );
  return renderPage({
    title: `${plain(title)}: ${outcome}`,
    lead: plain([reason, ...facts.map((fact) => `${fact}.`)].join(" ")),
    style: STYLE,
    body: html`${sections.map(({ title, items }) => html`<h2>${title} (${items.length})</h2><ul>${items.map(item)}</ul>`)}
${figures.length > 0 ? html`<h2>Pictures</h2><div class="pictures">${figures}</div>` : ""}`,
  });
}
