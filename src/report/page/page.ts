import { html, raw } from "hono/html";

/** Escaped markup. Write it with `html` from hono/html, which keeps whatever is put into it as text. */
export type Html = ReturnType<typeof html>;

export interface Page {
  title: string;
  /** A line under the title. */
  lead?: Html | string;
  /** What a reader must know before any figure, such as that the model was scripted. */
  notice?: Html | string;
  body: Html;
  /** More rules. They can use the colour variables. */
  style?: string;
}

const STYLE = `
:root { color-scheme: light dark; --paper: light-dark(#fbfbf9, #15181b); --panel: light-dark(#fff, #1d2125);
  --ink: light-dark(#1c2126, #e4e7ea); --muted: light-dark(#59626b, #a0a9b2); --rule: light-dark(#dcdfe1, #343a41);
  --accent: light-dark(#1c5d99, #7db8ec); --good: light-dark(#17693a, #6fcf97); --bad: light-dark(#b02a20, #f49088);
  --warning: light-dark(#825400, #e8bd62); }
* { box-sizing: border-box; }
body { max-width: 68rem; margin: auto; padding: 2.5rem clamp(1rem, 4vw, 2.5rem) 4rem; background: var(--paper);
  color: var(--ink); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0; font-size: clamp(1.5rem, 4vw, 2rem); line-height: 1.2; }
h2 { margin: 2.75rem 0 0.5rem; font-size: 1.25rem; }
h3 { margin: 1.5rem 0 0.5rem; font-size: 1rem; }
p, ul { max-width: 48rem; margin: 0.5rem 0; }
a { color: var(--accent); }
code, pre { font: 0.875em ui-monospace, monospace; }
pre { padding: 0.75rem; border: 1px solid var(--rule); background: var(--panel); white-space: pre-wrap; }
img, svg { max-width: 100%; }
summary { cursor: pointer; }
small, .muted { color: var(--muted); }
.good { color: var(--good); } .bad { color: var(--bad); } .warning { color: var(--warning); }
.notice { max-width: none; margin-top: 1.25rem; padding: 0.6rem 0.9rem; border-left: 4px solid var(--warning); background: var(--panel); }
.figures { display: flex; flex-wrap: wrap; gap: 0.75rem 2.5rem; margin: 1.5rem 0; }
.figures dt { color: var(--muted); font-size: 0.875rem; }
.figures dd { margin: 0; font-size: 1.25rem; font-weight: 600; font-variant-numeric: tabular-nums; }
.figures small { display: block; font-size: 0.8125rem; font-weight: 400; }
.table { margin: 0.75rem 0; overflow-x: auto; border: 1px solid var(--rule); border-radius: 6px; background: var(--panel); }
table { width: 100%; border-collapse: collapse; font-size: 0.9375rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.5rem 0.75rem; text-align: left; vertical-align: top; }
thead th { color: var(--muted); font-size: 0.8125rem; font-weight: 600; }
tbody tr { border-top: 1px solid var(--rule); }
td small { display: block; }
@media (max-width: 40rem) {
  .table thead { display: none; }
  .table tr { display: block; padding: 0.5rem 0; }
  .table tbody tr:first-child { border-top: 0; }
  .table tbody th { display: block; padding-block: 0.15rem; }
  .table td { display: grid; grid-template-columns: 40% minmax(0, 1fr); gap: 0.75rem; padding-block: 0.15rem; }
  .table td::before { content: attr(data-label); color: var(--muted); }
}`;

/** A whole document that needs no other file, runs no script and reaches no server. */
export async function renderPage({ title, lead, notice, body, style = "" }: Page): Promise<string> {
  const page = await html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${raw(STYLE + style)}</style>
</head>
<body>
<main>
<h1>${title}</h1>
${lead && html`<p class="muted">${lead}</p>`}
${notice && html`<p class="notice">${notice}</p>`}
${body}
</main>
</body>
</html>
`;
  return page.toString();
}

type Content = Html | string | number | undefined;

/** The first cell names its row. On a phone each row becomes a labelled list. */
export function table(headings: string[], rows: Content[][]): Html {
  const row = ([name, ...cells]: Content[]): Html =>
    html`<tr><th scope="row">${name}</th>${cells.map(
      (cell, index) => html`<td data-label="${headings[index + 1]}"><div>${cell}</div></td>`,
    )}</tr>`;
  return html`<div class="table" tabindex="0"><table>
<thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
<tbody>${rows.map(row)}</tbody>
</table></div>`;
}

/** A row of headline figures. */
export function figures(entries: { label: string; value: Content; note?: Content }[]): Html {
  return html`<dl class="figures">${entries.map(
    ({ label, value, note }) =>
      html`<div><dt>${label}</dt><dd>${value}${note && html`<small>${note}</small>`}</dd></div>`,
  )}</dl>`;
}
