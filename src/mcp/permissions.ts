import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { originFor } from "../browser/engine/origins.ts";
import type { Settings } from "../domain/settings/settings.ts";
import { isUrl, type Target } from "../domain/settings/target.ts";
import { UsageError } from "../domain/util/errors.ts";
import type { Invocation } from "../run/store/store.ts";
import { resolveTarget } from "../run/targets/target.ts";
import { isInside } from "../sandbox/mounts.ts";

/** What the user said when they started the server. */
export type Permission = Partial<Target>;

/**
 * The apps and files that a client may name. On the command line the user chooses these. Here a model does, and a page
 * that it has read may be steering it, so whatever is wider than the project takes the user's own word.
 */
export class Permissions {
  readonly #invocation: Invocation;
  readonly #allowWrites?: boolean;
  readonly #origins: URL[];
  /** The one app that the user named, if they named one. */
  readonly only?: Target;
  #last = ".";

  constructor(invocation: Invocation, { location, reset, path, allowWrites }: Permission, settings: Settings) {
    // Neither may be sent to whichever app a model names.
    if (location === undefined && (reset || settings.login))
      throw new UsageError(`${reset ? "--reset" : "A login"} is for one app. Name it: whetstone mcp URL`);
    if (location === undefined && path) throw new UsageError("--path is for one app. Name it: whetstone mcp DIR");
    this.#invocation = invocation;
    this.#allowWrites = allowWrites;
    this.#origins = settings.allowOrigins.map((origin) => new URL(origin));
    this.only = location === undefined ? undefined : resolveTarget(invocation, { location, reset, path, allowWrites });
  }

  /** The app that a call names, or else the last one that was named. */
  target(location = this.#last): Target {
    if (this.only) return this.only;
    if (!isUrl({ location })) this.#inProject(location, []);
    const target = resolveTarget(this.#invocation, { location, allowWrites: this.#allowWrites });
    if (isUrl(target)) this.#requireAllowed(new URL(location));
    if (target.workspace) this.#inProject(target.workspace, []);
    this.#last = location;
    return target;
  }

  /** The real path of a file or folder of checks, which need not exist yet. */
  path(given: string): string {
    return this.#inProject(given, this.only && !isUrl(this.only) ? [this.only.location] : []);
  }

  /** Where a delivered app keeps its checks. */
  checksFolder(target: Target): string {
    return join(isUrl(target) ? this.#invocation.cwd : target.location, "e2e/checks");
  }

  #requireAllowed(url: URL): void {
    if (originFor(url, [new URL(`${url.protocol}//localhost:${url.port}`), ...this.#origins])) return;
    throw new UsageError(
      `${url.origin} is not on localhost. The user can allow it by starting this server with --allow-origin ${url.origin}`,
    );
  }

  #inProject(given: string, alsoIn: string[]): string {
    const { cwd, env } = this.#invocation;
    const here = realpathSync(cwd);
    // Some clients start their servers in the home folder or at the root, which is nobody's project.
    const isProject = here !== "/" && !(env.HOME && isInside(here, realOf(env.HOME)));
    const path = realOf(resolve(cwd, given));
    const roots = [...alsoIn, ...(isProject ? [here] : [])];
    if (roots.some((root) => isInside(root, path))) return path;
    throw new UsageError(
      roots.length > 0
        ? `${given} is outside ${roots.join(" and ")}, where this server works.`
        : `This server was started in ${here}, which is not a project. The user can name one: whetstone mcp DIR`,
    );
  }
}

const realOf = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realOf(dirname(path)), basename(path));
