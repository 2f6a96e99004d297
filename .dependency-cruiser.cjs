// A folder imports only from rows above its own. docs/architecture.md has the map.
const rows = [
  ["domain"],
  ["modes", "journal", "sandbox", "gateway", "browser"],
  ["agent", "workspace", "checks"],
  ["app", "sweep"],
  ["export"],
  ["roles"],
  ["run"],
  ["report", "mcp"],
  ["lab"],
  ["dashboard", "demo"],
  ["cli", "index"],
];
const inside = (folders) => `^src/(${folders.join("|")})[/.]`;

const layers = rows.flatMap((row, depth) =>
  row.map((folder) => ({
    name: `${folder}-imports-only-from-rows-above`,
    from: { path: inside([folder]) },
    to: { path: "^src/", pathNot: inside([folder, ...rows.slice(0, depth).flat()]) },
  })),
);

module.exports = {
  forbidden: [
    ...layers,
    { name: "every-folder-has-a-row", from: { path: "^src/", pathNot: inside(rows.flat()) }, to: {} },
    {
      name: "pure-folders-import-no-node",
      from: { path: inside(["domain", "modes"]) },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "web-imports-only-domain",
      from: { path: "^web/" },
      to: { pathNot: ["^web/", inside(["domain"]), "node_modules/"] },
    },
    {
      name: "only-agent-claude-imports-the-sdk",
      from: { pathNot: inside(["agent/claude"]) },
      to: { path: "claude-agent-sdk" },
    },
    { name: "no-cycles", from: {}, to: { circular: true } },
  ].map((rule) => ({ severity: "error", ...rule })),
  options: {
    exclude: { path: "\\.test\\.ts$" },
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
