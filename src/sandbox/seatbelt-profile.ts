import { sep } from "node:path";
import { parse } from "shell-quote";
import type { Access } from "./access.ts";
import { resolveLinks } from "./links.ts";
import type { View } from "./mounts.ts";

const USER_DATA = [
  "/Users",
  "/Volumes",
  "/private/var/root",
  "/private/var/folders",
  "/private/tmp",
  "/private/var/tmp",
];
/** The same files under their second name, and where Homebrew's services keep their data. */
const MORE_DATA = ["/System/Volumes/Data", "/opt/homebrew/var", "/usr/local/var"];
const DEVICES = ["/dev/null", "/dev/zero", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/dtracehelper", "/dev/fd"];

const text = (value: string): string => JSON.stringify(value);
const subpath = (path: string): string => `(subpath ${text(path)})`;
const literal = (path: string): string => `(literal ${text(path)})`;
const rule = (head: string, filters: string[]): string[] =>
  // With no filter a rule would hold for everything.
  filters.length > 0 ? [`(${head} ${[...new Set(filters)].join(" ")})`] : [];

/** What sandbox-runtime knows that programs need of the system, with no network. Its rules for files are replaced. */
export async function baseProfile(): Promise<string> {
  const { wrapCommandWithSandboxMacOS } = await import(
    "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js"
  );
  const words = parse(
    wrapCommandWithSandboxMacOS({
      command: "true",
      binShell: "/bin/sh",
      needsNetworkRestriction: true,
      readConfig: undefined,
      writeConfig: undefined,
      // For file watchers, and for pip, which has the system check a certificate.
      allowMachLookup: ["com.apple.FSEvents", "com.apple.trustd.agent"],
    }),
  );
  const profile = words[words.indexOf("-p") + 1];
  if (typeof profile !== "string" || !profile.includes("(deny default"))
    throw new Error("sandbox-runtime gave no profile.");
  // PostgreSQL keeps one segment of System V memory, and on macOS takes its semaphores from there too.
  return [profile, "(allow ipc-sysv-shm)", "(allow ipc-sysv-sem)"].join("\n");
}

/** A later rule outranks an earlier one, and each is matched against real paths: /var is really /private/var. */
export function accessRules(view: View, secret: string[], access: Access, temporary: string): string[] {
  const resolved = (paths: string[]) => paths.map((path) => resolveLinks(path) ?? { real: path, links: [] });
  const real = (paths: string[]): string[] => resolved(paths).map((each) => each.real);
  const writable = [access.home, temporary, ...(access.writable ?? [])];
  const readOnly = access.readable ?? [];
  const shown = [...view.readable, ...readOnly, ...writable];
  const links = [...view.links, ...resolved(shown).flatMap((each) => each.links)];
  const denied = real([...USER_DATA, ...MORE_DATA, ...secret, ...view.hidden]);
  const reading = [
    ...real(shown).map((path) => ({ path, verb: "allow" })),
    ...denied.map((path) => ({ path, verb: "deny" })),
    // A folder comes before what it holds, so that the nearest one decides.
  ].sort((first, second) => first.path.split(sep).length - second.path.split(sep).length);
  const hidden = access.hidden ?? [];
  const ownFolders = real(writable).map(subpath);
  return [
    ...reading.flatMap(({ path, verb }) => rule(`${verb} file-read*`, [subpath(path)])),
    ...rule("allow file-read*", links.map(literal)),
    // Programs look at each folder on the way to their own.
    "(allow file-read-metadata (vnode-type DIRECTORY))",
    // The system's git and python3 are stubs that find the real ones through this cache.
    '(allow file-read* (regex #"^/private/var/folders/[^/]+/[^/]+/T/xcrun_db"))',
    "(deny file-write*)",
    ...rule("allow file-write*", [...ownFolders, ...DEVICES.map(subpath)]),
    ...rule("deny file-read* file-write*", real(hidden.map(({ path }) => path)).map(subpath)),
    ...rule("deny file-write-unlink", real(hidden.flatMap(({ parents }) => parents)).map(literal)),
    "(allow system-socket (socket-domain AF_UNIX))",
    ...rule(
      "allow network-bind network-inbound",
      ownFolders.map((folder) => `(local unix-socket ${folder})`),
    ),
    ...rule(
      "allow network-outbound",
      ownFolders.map((folder) => `(remote unix-socket ${folder})`),
    ),
    ...(access.browser ? BROWSER_RULES : []),
  ];
}

/** Chromium's processes find each other by a Mach name of their own making. */
const BROWSER_RULES = [
  '(allow mach-register mach-lookup (global-name-prefix "org.chromium.") (global-name-prefix "com.google.Chrome") (global-name-prefix "com.google.chrome"))',
];
