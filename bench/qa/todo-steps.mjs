// Twenty things that a person does or checks in TodoMVC, each written three ways: as our steps, as calls to
// Playwright MCP, and as a plain Playwright test. `look` ends a call to our tool, where a model could not go on blind.

const add = (title) => ({
  steps: [
    { do: "fill", target: 'role=textbox[name="What needs to be done?"]', value: title },
    { do: "press", key: "Enter" },
  ],
  mcp: (mcp) => mcp.act("type", [/textbox "What needs/, "#new-todo"], { text: title, submit: true }),
  plain: `await page.getByPlaceholder("What needs to be done?").fill("${title}"); await page.keyboard.press("Enter");`,
});

const click = (role, name) => ({
  steps: [{ do: "click", target: `role=${role}[name="${name}"]` }],
  mcp: (mcp) => mcp.act("click", [new RegExp(`${role} "${name.split(" ")[0]}`), `role=${role}[name="${name}"]`]),
  plain: `await page.getByRole("${role}", { name: "${name}" }).click();`,
});

const left = (count, words) => ({
  steps: [{ expect: "text", target: "#todo-count", equals: `${count} ${words}` }],
  mcp: (mcp) => mcp.see((page) => new RegExp(`"${count}"\\s+- text: ${words}`).test(page)),
  plain: `await expect(page.locator("#todo-count")).toHaveText("${count} ${words}");`,
});

const rows = (count) => ({
  steps: [{ expect: "count", target: "#todo-list li", equals: count }],
  mcp: (mcp) => mcp.see((page) => page.match(/- checkbox (?!")/g)?.length === count),
  plain: `await expect(page.locator("#todo-list li")).toHaveCount(${count});`,
});

const shows = (title) => ({
  steps: [{ expect: "present", target: `row=${title}` }],
  mcp: (mcp) => mcp.see((page) => page.includes(title)),
  plain: `await expect(page.getByText("${title}")).toBeVisible();`,
});

const row = (title) => `li:has-text("${title}")`;

export const FLOW = [
  {
    steps: [{ do: "goto", path: "/" }],
    look: "What needs to be done?",
    mcp: (mcp) => mcp.open(),
    plain: 'await page.goto("/");',
  },
  add("Buy milk"),
  add("Walk dog"),
  add("Pay rent"),
  { ...left(3, "items left"), look: ".toggle" },
  {
    steps: [{ do: "tick", target: "row=Walk dog >> .toggle", proves: true }],
    mcp: (mcp) => mcp.act("click", [/checkbox(?=.*\n.*Walk dog)/, `${row("Walk dog")} .toggle`]),
    plain: `await page.locator('${row("Walk dog")} .toggle').check();`,
  },
  left(2, "items left"),
  click("link", "Active"),
  rows(2),
  click("link", "Completed"),
  rows(1),
  click("link", "All"),
  {
    steps: [{ do: "click", target: "text=Buy milk", double: true }],
    look: ".edit",
    mcp: (mcp) => mcp.act("click", [/generic(?=.*Buy milk)/, "text=Buy milk"], { doubleClick: true }),
    plain: 'await page.getByText("Buy milk").dblclick();',
  },
  {
    steps: [
      { do: "fill", target: ".edit", value: "Buy oats" },
      { do: "press", key: "Enter" },
    ],
    mcp: (mcp) => mcp.act("type", [/textbox (?!")/, ".edit"], { text: "Buy oats", submit: true }),
    plain: 'await page.locator(".edit").fill("Buy oats"); await page.keyboard.press("Enter");',
  },
  { ...shows("Buy oats"), look: ".destroy" },
  {
    steps: [{ do: "click", target: "row=Pay rent >> .destroy" }],
    async mcp(mcp) {
      await mcp.act("hover", [/generic(?=.*Pay rent)/, "text=Pay rent"]);
      await mcp.act("click", [/(?<=Pay rent\n.*)button/, `${row("Pay rent")} .destroy`]);
    },
    plain: `await page.getByText("Pay rent").hover(); await page.locator('${row("Pay rent")} .destroy').click();`,
  },
  click("button", "Clear completed (1)"),
  rows(1),
  { steps: [{ do: "reload" }], mcp: (mcp) => mcp.open(), plain: "await page.reload();" },
  { ...shows("Buy oats"), look: "Buy oats" },
];
