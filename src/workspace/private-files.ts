import { posix } from "node:path";

// What a developer keeps beside their code and never means to commit, whether or not they remembered to ignore it.

const PRIVATE_NAMES = [
  /^\.env|\.env$|^\.dev\.vars|\.tfvars$|\.tfstate/,
  /^\.(npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials)$|^id_(rsa|dsa|ecdsa|ed25519)$/,
  /\.(pem|key|p8|p12|pfx|jks|keystore|kdbx)$/,
  /(^|[._-])(secrets?|credentials?|passwords?|service-?account)([._-][\w-]+)?\.(json|ya?ml|toml|ini|txt|csv)$/,
  /^\.?(secrets?|credentials?)$/,
  /\.(db|sqlite3?)(-wal|-shm|-journal)?$|\.(dump|har|log)$/,
];
const SAMPLE_NAME = /\.(example|sample|template|dist)$/;
const PRIVATE_FOLDER = /(^|\/)\.(ssh|aws|gnupg|kube|secrets)\//;

const CREDENTIALS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----/,
  /\b(sk-ant-|sk-proj-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abps]-)[\w-]{16}|\bAKIA[A-Z\d]{16}\b/,
  /^(export )?[A-Z_\d]*(KEY|SECRET|TOKEN|PASSWORD)=["']?[\w+/=.-]{12,}["']?\r?$/m,
];

/** Whether a path, with forward slashes, names a file of credentials or of someone's data. */
export function hasPrivateName(path: string): boolean {
  const name = posix.basename(path).toLowerCase();
  return PRIVATE_FOLDER.test(path) || (!SAMPLE_NAME.test(name) && PRIVATE_NAMES.some((each) => each.test(name)));
}

/** Whether a text holds something that has the shape of a credential. */
export function holdsCredential(text: string): boolean {
  return CREDENTIALS.some((each) => each.test(text));
}
