import { addAxeTo } from "../axe.ts";
import type { Scene } from "../probe-context.ts";

/** Runs axe's WCAG A and AA rules. A rule is reported once, where it was first broken. */
export async function probeAccessibility(scene: Scene): Promise<void> {
  const { visitor } = scene;
  if (!(await visitor.ask(() => "axe" in window))) await addAxeTo(visitor.page);
  for (const { id, help, count, html } of await visitor.ask(violations, scene.report.identities("accessibility"))) {
    scene.found({
      kind: "accessibility",
      severity: "warning",
      target: `${scene.path}: ${html}`,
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
