import { html } from "hono/html";
import { dollars } from "../../../domain/state/spend.ts";
import { figures, type Html, renderPage, table } from "../../../report/page/page.ts";
import type { Study } from "../folder.ts";
import { DIFFERENCES, intervalText, LEVELS, shapeOf, subjectOf, unbroken, whyNoCall } from "../format.ts";
import type { Measures, Results, VariantComparison } from "../results.ts";
import { GALLERY_STYLE, gallery } from "./gallery.ts";
import { differenceBar, keyOf, PLOT_STYLE, qualityAgainstCost } from "./plot.ts";

const TONES = { helps: "good", hurts: "bad", "too few runs to tell": "muted" };

export async function studyReport(study: Study, results: Results): Promise<string> {
  const { plan } = study;
  const { cells, comparisons, baseline } = results;
  const graded = cells.filter(({ grade }) => grade);
  const notices = [
    results.scripted &&
      "The model is scripted and its spend is pretend, so these figures say nothing about any real model. The agents, apps, browser and checks were live.",
    results.outcome === "paused" && `This study is not finished, and its figures may still change. ${results.reason}`,
    whyNoCall(plan),
  ].filter(Boolean);
  const parts = comparisons.filter(({ part }) => part);
  const others = comparisons.filter(({ part }) => !part);
  const onBuilds = cells.reduce((sum, { build }) => sum + (build?.costUsd ?? 0), 0);

  const body = html`${figures([
    { label: "Cells graded", value: `${graded.length} of ${cells.length}`, note: troubles(results) },
    {
      label: "Spent",
      value: `${dollars(results.spendUsd)} of ${dollars(results.budgetUsd)}`,
      note: `${dollars(onBuilds)} on finished builds`,
    },
    { label: "Grader", value: results.scripted ? "a script" : plan.grader.model, note: "blind to the variant" },
  ])}
${parts.length > 0 && html`<h2>What each part is worth</h2><p>The difference that a part makes: ${baseline} with it, less ${baseline} without it.</p>${comparisonTable("Part", parts)}`}
${others.length > 0 && html`<h2>Against ${baseline}</h2><p>The difference that each variant makes: its results, less those of ${baseline}.</p>${comparisonTable("Variant", others)}`}
<h2>Variants</h2>
${table(
  ["Variant", "Apps", "Criteria passed", "Cost of a build", "Time", "Grader's opinion, of 10"],
  results.variants.map((variant, index) => [
    html`${keyOf(index)}${variant.name}`,
    variant.graded,
    ...(["quality", "costUsd", "activeMs", "score"] as const).map((measure) => figure(variant, measure, LEVELS)),
  ]),
)}
${graded.length > 0 && html`<h2>Quality against cost</h2><p>A small dot is one app. A numbered one is a variant's mean, with its intervals.</p>${qualityAgainstCost(results)}`}
<h2>The apps</h2>
${await gallery(study, results)}
<h2>How to read this</h2>
<ul>
<li>Quality is the share of a brief's criteria that an app passed. The criteria were settled before any build, and no builder saw them. A run's own verdict counts for nothing.</li>
<li>An app that does not start scores 0, and has no opinion. A criterion that the grader could not verify is no pass.</li>
<li>Each brief weighs the same. Ranges are 95% intervals. Those of differences are widened so that they all hold together, and a difference is called only if its interval leaves out 0.</li>
<li>"Too few runs to tell" does not mean that there is no difference. The interval shows how large it could still be.</li>
<li>A call rests on the criteria alone. What a part does for looks shows in the pictures and the grader's opinion, which is the mean of its four scores.</li>
<li>The calls hold for these briefs and this grader. Another kind of app may need other parts.</li>
</ul>`;
  return renderPage({
    title: results.title,
    lead: shapeOf(plan),
    notice: notices.join(" "),
    body,
    style: PLOT_STYLE + GALLERY_STYLE,
  });
}

function troubles({ cells }: Results): string {
  const dead = cells.filter(({ launch }) => launch && "failure" in launch).length;
  const capped = cells.filter(({ build }) => build?.reachedCap).length;
  return [dead > 0 && `${dead} did not start`, capped > 0 && `${capped} reached their own cap`]
    .filter(Boolean)
    .join(", ");
}

function figure(measures: Measures, measure: keyof Measures, formats: typeof LEVELS): Html | string {
  const estimate = measures[measure];
  const format = (value: number): string => unbroken(formats[measure](value));
  return estimate ? html`${format(estimate.mean)}<small>${intervalText(estimate, format)}</small>` : "–";
}

function comparisonTable(heading: string, comparisons: VariantComparison[]): Html {
  const rows = comparisons.map((comparison) => {
    const { call, quality, qualityByBrief } = comparison;
    const byBrief = Object.entries(qualityByBrief).flatMap(([brief, difference]) =>
      difference === undefined ? [] : `${brief} ${DIFFERENCES.quality(difference)}`,
    );
    return [
      subjectOf(comparison),
      html`<div class="${TONES[call]}"><b>${call}</b>${quality && differenceBar(quality)}</div>`,
      html`${figure(comparison, "quality", DIFFERENCES)}${byBrief.length > 1 && html`<small>${byBrief.join(", ")}</small>`}`,
      ...(["costUsd", "activeMs", "score"] as const).map((measure) => figure(comparison, measure, DIFFERENCES)),
    ];
  });
  return table([heading, "Call", "Criteria passed, in points", "Cost of a build", "Time", "Grader's opinion"], rows);
}
