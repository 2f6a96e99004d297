import { pathToFileURL } from "node:url";
import { html } from "hono/html";
import { counted } from "../../domain/util/text.ts";
import { type Html, renderPage, table } from "../../report/page/page.ts";
import type { Calibration } from "./calibration.ts";
import type { Disagreement } from "./results.ts";
import { comparisonSection, type Section, sectionsOf } from "./tables.ts";
import type { Tuning } from "./tuning.ts";

export function calibrationPage(calibration: Calibration): Promise<string> {
  const { dataset, model, apps, trials, notes, reason, tuning, disagreements, unfinished, dir } = calibration;
  const setbacks = table(
    ["App", "Repeat", "Why"],
    unfinished.map((each) => [each.app, each.repeat, each.reason]),
  );
  return renderPage({
    title: `The evaluator on ${dataset}`,
    lead: [`${model} tested ${counted(apps, "app")} in ${counted(trials, "trial")}.`, ...notes].join(" "),
    notice: reason && `Paused, so these figures are partial. ${reason}`,
    body: html`${trials > 0 && sectionsOf(calibration).map(sectionHtml)}
${tuning && tuningHtml(tuning, dir)}
${disagreements.length > 0 && html`<h2>Disagreements</h2>${disagreementsHtml(disagreements, dir)}`}
${unfinished.length > 0 && html`<h2>Not counted</h2>${setbacks}`}`,
  });
}

function sectionHtml({ title, rows: [headings, ...rows], sentences }: Section): Html {
  return html`<h2>${title}</h2>${headings && table(headings, rows)}<p>${sentences.join(" ")}</p>`;
}

function tuningHtml({ conclusion, reason, comparison, offer, learnedFrom, heldOut }: Tuning, dir: string): Html {
  const remaining = comparison?.after.disagreements ?? [];
  return html`<h2>Tuning</h2><p><strong>${conclusion}</strong></p>
<p class="muted">Learned from: ${learnedFrom.join(", ")}. Held out: ${heldOut.join(", ")}.</p>
${reason && html`<p>The tuner's reason: ${reason}</p>`}
${offer && html`<pre>${offer.diff}</pre><p>To take it, set <code>prompts: ${offer.prompts}</code>.</p>`}
${comparison && sectionHtml(comparisonSection(comparison))}
${remaining.length > 0 && html`<details><summary>Disagreements with the change</summary>${disagreementsHtml(remaining, dir)}</details>`}`;
}

/** The links are relative, so that the folder can be moved or sent. */
function disagreementsHtml(disagreements: Disagreement[], dir: string): Html {
  const here = `${pathToFileURL(dir).href}/`;
  return table(
    ["About", "Known answer", "The evaluator", "Transcript"],
    disagreements.map(({ kind, subject, known, said, app, repeat, transcript }) => [
      html`<span class="${kind === "missed" ? "bad" : "warning"}">${kind}</span><br>${subject}`,
      known,
      said,
      html`<a href="${transcript.replace(here, "")}">${app}, repeat ${repeat}</a>`,
    ]),
  );
}
