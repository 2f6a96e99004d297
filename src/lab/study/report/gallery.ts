import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { html } from "hono/html";
import sharp from "sharp";
import { dollars } from "../../../domain/state/spend.ts";
import { duration, oneLine } from "../../../domain/util/text.ts";
import { addressOf, REPORT_FILE, reportLink } from "../../../domain/views/routes.ts";
import { type Html, table } from "../../../report/page/page.ts";
import { pictureFile, runFolder, type Study } from "../folder.ts";
import { percent, unbroken } from "../format.ts";
import type { CellResult, Results } from "../results.ts";
import { keyOf } from "./plot.ts";

export const GALLERY_STYLE = `
.apps { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(13rem, 24rem); gap: 0.75rem 1rem; margin: 1rem 0; padding-bottom: 0.5rem; overflow-x: auto; }
.apps h4 { margin: 0; }
.apps figure { margin: 0; overflow: hidden; border: 1px solid var(--rule); border-radius: 6px; background: var(--panel); }
.apps img, .blank { display: grid; width: 100%; aspect-ratio: 16 / 10; border-bottom: 1px solid var(--rule); object-fit: cover; object-position: top; }
.blank { place-items: center; color: var(--muted); }
.apps figcaption { padding: 0.5rem 0.75rem; font-size: 0.875rem; }
.apps figcaption > :is(small, nav) { display: block; }
.apps nav a { display: inline-block; margin-right: 0.75rem; padding-block: 0.15rem; }
.criteria tbody th { min-width: 14rem; font-weight: 400; }
.criteria td > div { white-space: nowrap; }`;

const LAUNCHES = {
  manifest: "",
  convention: "Started by convention.",
  model: "Started with a manifest that the grader wrote.",
};

/** For each brief, its apps with a column for each variant, and how each criterion fared. */
export async function gallery(study: Study, { briefs, variants, cells }: Results): Promise<Html[]> {
  const pictures = new Map<string, string | undefined>();
  for (const { id } of cells) pictures.set(id, await thumbnail(pictureFile(study.dir, id)));

  return briefs.map(({ name, text, criteria }) => {
    const columns = variants.map((variant) =>
      cells.filter((cell) => cell.brief === name && cell.variant === variant.name),
    );
    const apps = columns.map(
      (column, index) =>
        html`<h4>${keyOf(index)}${variants[index]?.name}</h4>${column.map((cell) => card(study, cell, pictures.get(cell.id)))}`,
    );
    const rows = criteria.map((criterion, index) => [
      criterion.text,
      ...columns.map((column) => tally(column.flatMap(({ grade }) => grade?.standings[index] ?? []))),
    ]);
    return html`<h3>${name}</h3><p class="muted">${oneLine(text, 600)}</p>
<div class="apps" tabindex="0" style="grid-template-rows: repeat(${study.plan.repeats + 1}, auto)">${apps}</div>
${rows.length > 0 && html`<div class="criteria"><p>The apps that passed each criterion:</p>${table(["Criterion", ...variants.map((variant) => variant.name)], rows)}</div>`}`;
  });
}

async function thumbnail(file: string): Promise<string | undefined> {
  const bytes = await sharp(file)
    .resize(600)
    .jpeg({ quality: 70 })
    .toBuffer()
    .catch(() => undefined);
  return bytes && `data:image/jpeg;base64,${bytes.toString("base64")}`;
}

function tally(standings: string[]): Html | string {
  if (standings.length === 0) return "–";
  const [passed, unverified] = ["passed", "unverified"].map(
    (wanted) => standings.filter((each) => each === wanted).length,
  );
  const tone = passed === standings.length ? "good" : passed === 0 ? "bad" : "warning";
  return html`<span class="${tone}">${passed} of ${standings.length}</span>${Boolean(unverified) && html`<small>${unverified} unverified</small>`}`;
}

function card(study: Study, cell: CellResult, picture: string | undefined): Html {
  const { variant, repeat, quality, build, launch, problem, runs } = cell;
  const failure = launch && "failure" in launch ? launch.failure : undefined;
  const notes = [
    build?.reachedCap && "It reached its own cap.",
    build?.fallbackModels.length && `It fell back to ${build.fallbackModels.join(", ")}.`,
    launch && "by" in launch && LAUNCHES[launch.by],
    oneLine(failure ?? problem ?? "", 200),
  ].filter(Boolean);
  const hrefOf = (path: string): string => relative(study.dir, path).split("/").map(encodeURIComponent).join("/");
  const runLink = (label: string, run: string | undefined, address: string): Html | false =>
    run !== undefined &&
    existsSync(join(runFolder(study, run), REPORT_FILE)) &&
    html`<a href="${reportLink(hrefOf(runFolder(study, run)), address)}">${label}</a>`;
  const blank = failure ? "Does not start" : build ? "No picture" : "Not built yet";
  return html`<figure>
${picture && !failure ? html`<img src="${picture}" alt="The first screen of ${variant}, repeat ${repeat}">` : html`<div class="blank">${blank}</div>`}
<figcaption><b>${quality === undefined ? "Not graded" : percent(quality)}</b>${build && ` · ${dollars(build.costUsd)} · ${unbroken(duration(build.activeMs))}`}
${notes.length > 0 && html`<small>${notes.join(" ")}</small>`}
${build && html`<nav aria-label="${cell.brief}, ${variant}, repeat ${repeat}">${runLink("Build", runs.build, addressOf.overview())}${runLink("Grade", runs.grade, addressOf.criterion())}<a href="${hrefOf(cell.dir)}/">Files</a></nav>`}
</figcaption></figure>`;
}
