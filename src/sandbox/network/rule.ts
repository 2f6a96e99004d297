import { type Host, hostOfUrl, parseHost } from "../../domain/settings/hosts.ts";

const REGISTRIES = [
  ...["registry.npmjs.org", "registry.npmjs.com", "registry.yarnpkg.com", "repo.yarnpkg.com", "npm.jsr.io", "jsr.io"],
  // node-gyp fetches Node's headers from here.
  "nodejs.org",
  ...["pypi.org", "pypi.python.org", "files.pythonhosted.org"],
  ...[
    "index.crates.io",
    "static.crates.io",
    "proxy.golang.org",
    "sum.golang.org",
    "rubygems.org",
    "index.rubygems.org",
  ],
  ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "api.nuget.org", "repo.packagist.org"],
  ...["repo.hex.pm", "builds.hex.pm"],
];

const FONT_HOSTS = [
  ...["fonts.googleapis.com", "fonts.gstatic.com", "fonts.bunny.net", "use.typekit.net", "p.typekit.net"],
  ...["api.fontshare.com", "cdn.fontshare.com", "fonts.cdnfonts.com", "rsms.me"],
];

const HTTPS = 443;

/** Why a host is let through, which decides the addresses that its name may lead to. */
export type Grant = "user" | "registry" | "fonts";

/** The hosts outside a sandbox that it may reach. A name matches only itself, and not its subdomains. */
export class HostRule {
  readonly #entries: (Host & { grant: Grant })[];

  /** `mirrors` are the URLs of the user's own package registries. */
  constructor(allowHosts: readonly string[], mirrors: readonly string[]) {
    const named = [...allowHosts.map(parseHost), ...mirrors.map(hostOfUrl)].flatMap((host) => host ?? []);
    this.#entries = [
      ...named.map((host) => ({ ...host, grant: "user" as const })),
      ...REGISTRIES.map((name) => ({ name, port: HTTPS, grant: "registry" as const })),
      ...FONT_HOSTS.map((name) => ({ name, port: HTTPS, grant: "fonts" as const })),
    ];
  }

  /** Font hosts are for pages alone. */
  grantFor({ name, port }: Required<Host>, { isPage = false } = {}): Grant | undefined {
    return this.#entries.find(
      (entry) => entry.name === name && (entry.port ?? port) === port && (isPage || entry.grant !== "fonts"),
    )?.grant;
  }

  /** Notes a port that was used of a host which is allowed on all, so that `hosts` lists it from now on. */
  notePort(host: Required<Host>): void {
    const isListed = this.#entries.some(({ name, port }) => name === host.name && port === host.port);
    if (!isListed && this.grantFor(host) === "user") this.#entries.push({ ...host, grant: "user" });
  }

  /** The names and addresses that a process may reach, each with its port if it has only one. */
  get hosts(): Host[] {
    return this.#entries.filter(({ grant }) => grant !== "fonts");
  }
}
