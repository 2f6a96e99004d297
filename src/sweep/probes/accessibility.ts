import { addAxeTo } from "../axe.ts";
import type { ProbeContext } from "../probe-context.ts";

/** Runs axe's WCAG A and AA rules. A rule is reported once, where it was first broken. */
export async function probeAccessibility(probe: ProbeContext): Promise<void> {
  const { visitor } = probe;
  if (!(await visitor.ask(() => "axe" in window))) await addAxeTo(visitor.page);
  for (const { id, help, count, html } of await visitor.ask(violations, probe.report.identities("accessibility"))) {
    probe.found({
      kind: "accessibility",
      severity: "warning",
      target: `${probe.path}: ${html}`,
      seen: `${help} (axe rule ${id}; ${count} on this page).`,
      identity: id,
    });
  }
}

async function violations(reported: string[]) {
  const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
  const results = await window.axe?.run(document, {
    runOnly: tags,
    rules: Object.fromEntries(reported.map((id) => [id, { enabled: false }])),
    resultTypes: ["violations"],
    iframes: false,
    preload: false,
    selectors: false,
  });
  return (results?.violations ?? []).map(({ id, help, nodes }) => {
    const html = (nodes[0]?.html ?? "").replace(/ (class|style)="[^"]*"/g, "").replace(/\s+/g, " ");
    return { id, help, count: nodes.length, html: html.slice(0, 100) };
  });
}
