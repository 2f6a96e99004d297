import { posix } from "node:path";
import { password, upperSnake } from "../domain/util/secret-rules.ts";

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
];
const SETTINGS_NAME = /^\.?[^.]+$|\.(json[c5]?|ya?ml|toml|ini|conf|cfg|properties|txt|local|sh|http)$/i;
const SETTING = /(?<![\w-])([\w-]{3,60})["']?[ \t]{0,8}[:=][ \t]{0,8}["']?([^\s"',;]{8,200})/g;
const NAMES_CREDENTIAL = /(^|_)(PASS(WORD|WD)?|SECRET|TOKEN)$|_KEY$|^APIKEY$/;
const REMOTE_LOGIN = /:\/\/[^\s:/@]{0,100}:([^\s/@]{6,200})@(?!localhost|127\.)[\w-]+\.\w/g;
/** It has a letter and a digit, and is no variable and no version. */
const LITERAL = /^(?![$<{%^~]|\d+\.\d)(?=.*\d)(?=.*[a-z])/i;

/** Whether a path, with forward slashes, names a file of credentials or of someone's data. */
export function hasPrivateName(path: string): boolean {
  const name = posix.basename(path).toLowerCase();
  return PRIVATE_FOLDER.test(path) || (!SAMPLE_NAME.test(name) && PRIVATE_NAMES.some((each) => each.test(name)));
}

/** Whether some text of a file has the shape of a credential. In code, a made-up password is too common to count. */
export function holdsCredential(path: string, text: string): boolean {
  if (CREDENTIALS.some((each) => each.test(text))) return true;
  if (!SETTINGS_NAME.test(posix.basename(path))) return false;
  const values = [
    ...[...text.matchAll(SETTING)].flatMap(([, name = "", value = ""]) =>
      NAMES_CREDENTIAL.test(upperSnake(name)) ? value : [],
    ),
    ...[...text.matchAll(REMOTE_LOGIN)].map(([, value = ""]) => value),
  ];
  return values.some((value) => LITERAL.test(value) && password("", value).scope === "everywhere");
}
