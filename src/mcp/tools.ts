import { statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { checkFiles, findSetup, readChecks } from "../checks/files.ts";
import { replayAll } from "../checks/replay.ts";
import { BrowserCall, ShownBrowserCall, shownSteps } from "../checks/tool/browser-tool.ts";
import { Check, type CheckResult, type Setups } from "../domain/checks/check.ts";
import { TypedCheckSteps } from "../domain/checks/step-lines.ts";
import { Refusal, type Tool, type ToolReply } from "../domain/ports/tool.ts";
import { caveatFor, isReadOnly, type Target } from "../domain/settings/target.ts";
import { resultText } from "../domain/views/documents.ts";
import { loadPrompts, render } from "../roles/prompts.ts";
import type { TargetOptions } from "../run/targets/open-target.ts";
import { sweep } from "../sweep/sweep.ts";
import type { AppCache } from "./app-cache.ts";
import type { Permissions } from "./permissions.ts";

export interface McpTool<Input extends z.ZodType = z.ZodType> extends Omit<Tool<Input>, "run"> {
  run(input: z.output<Input>, signal: AbortSignal): Promise<ToolReply | string>;
}

export interface Serving extends Omit<TargetOptions, "signal"> {
  permissions: Permissions;
  cache: AppCache;
}

/** Many clients give up on a call after a minute. */
const SWEEP_SECONDS = 40;

const app = z
  .string()
  .min(1)
  .optional()
  .describe("A folder with whetstone-app.yaml or index.html, or a localhost URL. By default the last one named, or .");

export function mcpTools(serving: Serving): McpTool[] {
  const tools: McpTool[] = [browser(serving), saveCheck(serving), check(serving), sweeping(serving)];
  const withoutApp = (schema: z.ZodType): z.ZodType => (schema as z.ZodObject).omit({ app: true });
  const offered = serving.permissions.only
    ? tools.map((tool) => ({ ...tool, input: withoutApp(tool.input), shown: withoutApp(tool.shown ?? tool.input) }))
    : tools;
  return [...offered, guide(serving)];
}

const define = <Input extends z.ZodType>(tool: McpTool<Input>): McpTool => tool as McpTool;

function browser({ permissions, cache }: Serving): McpTool {
  return define({
    name: "browser",
    description: `Use the app in a real browser. Performs the steps in order, stops at the first that fails, and \
replies with what changed on the page, API answers and new errors. With no steps it describes the page. The page stays \
open between calls, and a folder is reloaded when you edit it. Send many steps in one call, like \
["fill label=Name | Ann","!click button=Add","?text Ann"]. Call guide once for all the steps.`,
    input: BrowserCall.extend({ app }),
    shown: ShownBrowserCall.extend({ app }),
    async run({ app, ...call }, signal) {
      const target = permissions.target(app);
      const setups = await setupsFor([call], permissions.checksFolder(target));
      const reply = await cache.with(target, signal, ({ tab }) => tab.use(call, setups));
      const isBlocked = isReadOnly(target) && reply.text.includes("read-only here");
      const remedy = isBlocked && "The user can permit writes by starting this server with --allow-writes.";
      return { ...reply, text: [cache.takeNews(), reply.text, remedy].filter(Boolean).join("\n") };
    },
  });
}

function saveCheck({ permissions, cache, app: { mask } }: Serving): McpTool {
  const fields = {
    title: Check.shape.title.describe("What a user can do, as a sentence"),
    folder: z.string().min(1).optional().describe("By default e2e/checks"),
    replace: z.boolean().optional().describe("Overwrite the check of this title"),
    app,
  };
  return define({
    name: "save_check",
    description: `Keep steps as a check: a YAML file that \`check\` and CI replay with no model. Without steps, it takes \
every browser step that passed since the page was last fresh. It is first replayed from fresh data, and saved only if \
it passes: an expectation must be false before the action marked "!", and true after. It must fail without that action, and when its write to the server is dropped.`,
    input: z.strictObject({ ...fields, use: Check.shape.use, steps: TypedCheckSteps.optional() }),
    shown: z.object({ ...fields, use: Check.shape.use, steps: shownSteps.optional() }),
    async run({ app, title, use, steps, replace, folder: given }, signal) {
      const target = permissions.target(app);
      const folder = permissions.path(given ?? permissions.checksFolder(target));
      const [[name, yaml] = ["", ""]] = await cache.with(target, signal, async ({ browser, source, tab }) => {
        const check = { title, use: use ?? (steps ? undefined : tab.recorded.use), steps: steps ?? tab.recorded.steps };
        if (check.steps.length === 0)
          throw new Refusal("No step has passed on the app as it now is. Try them with `browser`, or give `steps`.");
        const setups = await setupsFor([check], folder);
        const [result] = await replayAll({
          browser,
          source,
          checks: [check],
          setups,
          signal,
          experiments: () => ["control", "dropped-write"],
        });
        const files = checkFiles([{ name: title.toLowerCase(), check }], {});
        if (result?.status === "passed") return [...files];
        const why = [resultText(result as CheckResult), caveatFor(target), ...files.values()].filter(Boolean);
        throw new Refusal(`Nothing was saved. On replay the check was ${why.join("\n")}`);
      });
      if (mask.forCode().text(yaml) !== yaml)
        throw new Refusal("Nothing was saved. The steps hold one of the app's secrets, which must not be in a file.");
      const file = permissions.path(join(folder, name));
      await cache.unnoticed(async () => {
        await mkdir(folder, { recursive: true });
        await writeFile(file, yaml, { flag: replace ? "w" : "wx" }).catch((error) => {
          throw error.code === "EEXIST"
            ? new Refusal(`${file} exists. Choose another title, or set \`replace\`.`)
            : error;
        });
      });
      return `It passed on replay, and is saved as ${file}:\n${yaml}`;
    },
  });
}

function check(serving: Serving): McpTool {
  const { permissions, cache } = serving;
  const paths = z.array(z.string().min(1)).min(1).optional().describe("Check files or folders. By default e2e/checks");
  const inline = "Checks to replay in place of files";
  return define({
    name: "check",
    description: `Replay checks, each from fresh data on the app as it now is. Each is passed, failed (with the step and \
what was seen), vacuous (it proves nothing) or flaky. Run it after an edit, to learn what the edit broke.`,
    input: z.strictObject({
      app,
      paths,
      checks: z
        .array(Check.extend({ steps: TypedCheckSteps }))
        .min(1)
        .optional(),
    }),
    shown: z.object({
      app,
      paths,
      checks: z
        .array(z.object({ title: z.string(), use: Check.shape.use, steps: shownSteps }))
        .optional()
        .describe(inline),
    }),
    async run({ app, paths, checks: given }, signal) {
      if (paths && given) throw new Refusal("Give `paths` or `checks`, not both.");
      const target = permissions.target(app);
      const folder = permissions.checksFolder(target);
      const { checks, setups } = given
        ? { checks: given.map((check) => ({ check, file: undefined })), setups: await setupsFor(given, folder) }
        : await readChecks((paths ?? [folder]).map((path) => requireCheckPath(permissions.path(path))));
      const results = await cache.with(target, signal, ({ browser, source }) =>
        replayAll({
          browser,
          source,
          checks: checks.map(({ check }) => check),
          setups,
          signal,
          experiments: () => ["control"],
        }),
      );
      return asJson(serving, target, {
        passed: results.every(({ status }) => status === "passed"),
        checks: checks.map(({ check, file }, index) => ({ title: check.title, file, ...results[index] })),
      });
    },
  });
}

function sweeping(serving: Serving): McpTool {
  return define({
    name: "sweep",
    description: `Use the whole app as a hurried stranger would, and list its defects: crashes, dead controls, stubs, \
data lost on reload, failed requests, overflow and accessibility. It needs no steps.`,
    input: z.strictObject({
      app,
      seconds: z.number().positive().max(3600).default(SWEEP_SECONDS).describe("The longest it may take"),
    }),
    async run({ app, seconds }, signal) {
      const target = serving.permissions.target(app);
      const found = await serving.cache.with(target, signal, ({ browser, source }) =>
        sweep({ browser, source, signal, maxSeconds: seconds }),
      );
      return asJson(serving, target, found);
    },
  });
}

/** Clients cut a long description or a server's instructions short, so the guide is a reply. */
function guide({ settings }: Serving): McpTool {
  const text = render(loadPrompts(settings.prompts), "steps");
  return {
    name: "guide",
    description: "Lists every action, expectation and kind of target that a step can have. Read it once.",
    input: z.strictObject({}),
    run: async () => text,
  };
}

async function setupsFor(users: { use?: string }[], folder: string): Promise<Setups> {
  const found = users
    .flatMap(({ use }) => use ?? [])
    .map(async (name) => {
      const steps = await findSetup(name, folder);
      if (!steps) throw new Refusal(`No set-up is named "${name}". Define it in ${join(folder, "setups.yaml")}.`);
      return [name, steps] as const;
    });
  return Object.fromEntries(await Promise.all(found));
}

/** An error quotes the line at fault, which must not be a way to read other files. */
function requireCheckPath(path: string): string {
  if (/\.(ya?ml|json)$/i.test(path) || !statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
  throw new Refusal(`${path} is not a check. Checks are YAML or JSON files.`);
}

const asJson = ({ app }: Serving, target: Target, result: object): string =>
  app.mask.json(JSON.stringify({ ...result, note: caveatFor(target) }));
