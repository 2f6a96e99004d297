import { html } from "hono/html";
import { dollars } from "../../../domain/state/spend.ts";
import type { Html } from "../../../report/page/page.ts";
import { percent } from "../format.ts";
import type { Results } from "../results.ts";
import type { Estimate } from "../statistics.ts";

// Positions are percentages and there is no viewBox, so a plot fits any width and its text keeps its size.

const COLOURS = ["#0072b2", "#c24f00", "#00795a", "#a8477d", "#6d57b8", "#846a00", "#56636f"];
const at = (share: number): string => `${(100 * Math.min(1, Math.max(0, share))).toFixed(2)}%`;
const colourOf = (index: number): string => COLOURS[index % COLOURS.length] ?? "";

export const PLOT_STYLE = `
.plot { margin: 1rem 0 0; padding: 2.5rem 1.75rem 3.25rem 3.25rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--panel); }
.plot svg { display: block; width: 100%; height: clamp(14rem, 36vw, 22rem); overflow: visible; font-size: 0.8125rem; fill: var(--muted); }
.legend { display: flex; flex-wrap: wrap; gap: 0.25rem 1.25rem; max-width: none; padding: 0; list-style: none; }
.key { display: inline-block; width: 1.3rem; margin-right: 0.4rem; border-radius: 50%; color: #fff; font: 600 0.75rem/1.3rem system-ui; text-align: center; }
.bar { display: block; width: 100%; min-width: 7rem; height: 1.25rem; overflow: visible; }`;

/** The numbered mark that stands for a variant in the plot. */
export const keyOf = (index: number): Html =>
  html`<span class="key" style="background: ${colourOf(index)}" aria-hidden="true">${index + 1}</span>`;

/** Round steps from zero, of which four reach `most`. */
function ticksTo(most: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit * 4 >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}

export function qualityAgainstCost({ variants, cells }: Results): Html {
  const ticks = ticksTo(Math.max(0.04, ...cells.map(({ build }) => (build?.costUsd ?? 0) * 1.05)));
  const widest = ticks.at(-1) ?? 1;
  const x = (usd: number): string => at(usd / widest);
  const y = (share: number): string => at(1 - share);
  const rules = [0, 0.25, 0.5, 0.75, 1].map(
    (share) => html`<line x2="100%" y1="${y(share)}" y2="${y(share)}" stroke="var(--rule)"/>
<text dx="-10" y="${y(share)}" dy="4" text-anchor="end">${percent(share)}</text>`,
  );
  const prices = ticks.map(
    (usd) =>
      html`<text x="${x(usd)}" y="100%" dy="20" text-anchor="middle">${dollars(usd).replace(/\.00$/, "")}</text>`,
  );
  const apps = cells.map(
    ({ variant, quality, build }) =>
      quality !== undefined &&
      build &&
      html`<circle cx="${x(build.costUsd)}" cy="${y(quality)}" r="4" opacity="0.55" fill="${colourOf(variants.findIndex(({ name }) => name === variant))}"/>`,
  );
  const means = variants.map(({ name, quality, costUsd }, index) => {
    if (!quality || !costUsd) return undefined;
    const [cx, cy] = [x(costUsd.mean), y(quality.mean)];
    const [left, right] = costUsd.interval?.map(x) ?? [cx, cx];
    const [bottom, top] = quality.interval?.map(y) ?? [cy, cy];
    // A number steps aside, towards the middle, for each earlier one that it would hide at phone width.
    const hidden = variants
      .slice(0, index)
      .filter(
        (other) =>
          Math.abs((other.costUsd?.mean ?? Number.NaN) - costUsd.mean) < 0.07 * widest &&
          Math.abs((other.quality?.mean ?? Number.NaN) - quality.mean) < 0.08,
      );
    const aside = hidden.length * (quality.mean > 0.5 ? 22 : -22);
    return html`<g stroke="${colourOf(index)}" stroke-width="2"><title>${name}</title>
<line x1="${left}" x2="${right}" y1="${cy}" y2="${cy}"/><line x1="${cx}" x2="${cx}" y1="${bottom}" y2="${top}"/>
<circle cx="${cx}" cy="${cy}" r="3" fill="var(--panel)"/>
<g transform="translate(${aside === 0 ? 0 : -12} ${aside})"><circle cx="${cx}" cy="${cy}" r="10" fill="${colourOf(index)}" stroke="var(--panel)" stroke-width="1"/>
<text x="${cx}" y="${cy}" dy="4" text-anchor="middle" stroke="none" fill="#fff" font-weight="600">${index + 1}</text></g></g>`;
  });
  return html`<div class="plot"><svg role="img" aria-label="Quality against cost. The table of variants has the same figures.">
${rules}${prices}<text dx="-42" dy="-20">Criteria passed</text><text x="50%" y="100%" dy="42" text-anchor="middle">Cost of a build</text>
${apps}${means}</svg></div>
<ul class="legend">${variants.map(({ name }, index) => html`<li>${keyOf(index)}${name}</li>`)}</ul>`;
}

/** A difference in quality on a scale from all criteria worse to all better, with a tick at no difference. */
export function differenceBar({ mean, interval = [mean, mean] }: Estimate): Html {
  const [low, middle, high] = [interval[0], mean, interval[1]].map((difference) => at((difference + 1) / 2));
  return html`<svg class="bar" aria-hidden="true"><line x2="100%" y1="50%" y2="50%" stroke="var(--rule)"/>
<line x1="50%" x2="50%" y2="100%" stroke="var(--muted)"/>
<line x1="${low}" x2="${high}" y1="50%" y2="50%" stroke="currentColor" stroke-width="3"/>
<circle cx="${middle}" cy="50%" r="4.5" fill="currentColor"/></svg>`;
}
