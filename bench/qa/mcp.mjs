import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/** A script has no `expect` of its own. This one waits for what the flow expects, and runs in MCP's process. */
function expect(locator) {
  const until = async (holds) => {
    for (let tries = 0; !(await holds()); tries++) {
      if (tries === 100) throw new Error(`${locator} is not as expected.`);
      await locator.page().waitForTimeout(50);
    }
  };
  return {
    toBeVisible: () => locator.waitFor(),
    toHaveCount: (count) => until(async () => (await locator.count()) === count),
    toHaveText: (text) => until(async () => (await locator.textContent()) === text),
  };
}

/** Playwright MCP as installed in `folder`. Its flags only make it start here; all that affects cost is its default. */
export async function startMcp(folder, executablePath, url) {
  const client = new Client({ name: "bench", version: "1" });
  const cli = join(folder, "node_modules/@playwright/mcp/cli.js");
  const args = [cli, "--headless", "--isolated", "--no-sandbox", "--executable-path", executablePath];
  const env = { PATH: process.env.PATH, HOME: folder };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: folder, env }));

  async function call(tool, input, cost = { calls: 0, bytes: 0 }) {
    const { content, isError } = await client.callTool({ name: `browser_${tool}`, arguments: input });
    const text = content.map((part) => part.text).join("");
    if (isError) throw new Error(`Playwright MCP: ${text}`);
    cost.calls += 1;
    cost.bytes += Buffer.byteLength(text);
    return text;
  }

  /**
   * A thrifty model. It looks only to check something or to find a control that it has not seen, and after the first
   * look only at the app's own part of the page. In a replay it knows every selector, and looks only to check.
   */
  function user({ isReplay }) {
    const cost = { calls: 0, bytes: 0 };
    let page = "";
    const look = async () => {
      page = await call("snapshot", cost.calls > 1 ? { target: "#todoapp" } : {}, cost);
    };
    const refOf = (control) => new RegExp(`${control.source}.*?\\[ref=(\\w+)\\]`).exec(page)?.[1];
    return {
      cost,
      open: () => call("navigate", { url }, cost),
      async act(tool, [control, selector], input) {
        // Ticking, filtering and editing draw the rows again, which voids their refs.
        const isRow = control.source.includes("(?");
        if (!isReplay && (!refOf(control) || (isRow && this.isStale))) await look();
        await call(tool, { target: isReplay ? selector : refOf(control), ...input }, cost);
        this.isStale = true;
      },
      async see(holds) {
        await look();
        this.isStale = false;
        if (!holds(page)) throw new Error(`Playwright MCP shows something else:\n${page}`);
      },
    };
  }

  return {
    user,
    /** A strong model writes the whole flow as one script. */
    runScript: (body) =>
      call("run_code_unsafe", {
        code: `async (page) => {\n${expect}\n${body.replace('goto("/")', `goto("${url}")`)}\n}`,
      }),
    /** Clears the todos, and leaves the browser warm. */
    async forget() {
      await call("navigate", { url });
      await call("evaluate", { function: "() => localStorage.clear()" });
      await call("navigate", { url: "about:blank" });
    },
    close: () => client.close(),
  };
}
