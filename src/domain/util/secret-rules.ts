/**
 * Where a value is masked. `text` leaves files alone, since a setting such as `eu-west-1` may rightly stand in code.
 * The last two are for secrets that ordinary text is full of, where masking would corrupt the code.
 */
export type Scope = "everywhere" | "text" | "beside-name" | "nowhere";

export interface Secret {
  /** What is shown in its place, in brackets. */
  name: string;
  value: string;
  scope: Scope;
}

const MAY_NAME_SECRET = /KEY|SECRET|TOKEN|PASS|PWD|CREDENTIAL|PRIVATE|SALT|DSN/i;
/** Ends in the secret itself, which `TOKEN_TTL` and `PASSWORD_MIN_LENGTH` do not. */
const NAMES_SECRET =
  /(PASS_?(WORD|WD|CODE|PHRASE)|SECRET|TOKEN|CREDENTIALS?|(API|ACCESS|SECRET|PRIVATE)KEY|(^|_)(KEY|PASS|PWD?|PIN(_?CODE)?|OTP|SALT|PEPPER|AUTH|MNEMONIC)|(ACCESS|ADMIN|AUTH|DOOR|INVITE|LOGIN|MASTER|RECOVERY|SECRET|SECURITY|UNLOCK)_CODE)(_?\d+|_(ADMIN|DEV|LIVE|NEW|OLD|PROD|PRODUCTION|STAGING|TEST|VALUE))?$/;
const NAMES_SESSION = /(SESS(ION)?(_?(ID|KEY))?|(^|_)(SID|JWT|BEARER|AUTHORIZATION|ACCESS|REFRESH))$/;
const NAMES_RECORD = /(^|_)(U?U?IDS?|GUID|SUB|SLUG|EMAIL|NAME)$/;

/** A word, a number, a phrase, a host or a bare origin: "production" must not vanish from every page and file. */
const ORDINARY = /^([a-z]+|[\d.]+|.*\s.*|(https?:\/\/)?([a-z-]+\.[a-z.-]+|localhost|\d+(\.\d+){3})(:\d+)?\/?)$/i;
/** What people and models write wherever a password is wanted, so that it stands in seeds and examples too. */
const PLACEHOLDER =
  /^(pass(word)?|secret|admin(istrator)?|root|user|guest|test(ing)?|demo|dev(elopment)?|example|default|change[-_]?(me|it)|postgres(ql)?|mysql|redis|mongo(db)?|qwerty|abc|authorization|authentication|undefined)(1|12|123|1234|12345|123456)?!?$/i;
const SWITCH = /^(true|false|yes|no|on|off|none|null|[01]|)$/i;
const ONE_WORD = /^([A-Z]?[a-z]{1,11}|[A-Z]{1,11})$/;
const ROUND_NUMBER = /^(\d{1,3}0{3,}|(\d)\2+|0?1234567?8?9?0?|123456|9?8?7?654321)$/;
/** What apps store beside a token and also show: an address, a route, a date, a time zone. */
const CONTENT =
  /^(https?:\/\/[^?#]*|[\w.+-]+@[\w.-]+|(\/[a-z-]+)+|\d{4}-\d\d-\d\d(T[\d:.+Z-]+)?|[A-Z][a-z]+\/[A-Z][a-z]+(_[A-Z][a-z]+)*)$/;
const RANDOM_RUN = /(?=[a-z]{0,64}\d)(?=\d{0,64}[a-z])[a-z\d]{12}/i;
const PASSWORD_IN_ADDRESS =
  /:\/\/[^\s:/@]*:([^\s/]+)@|^[\w.-]+:(\S+)@(?:tcp|unix)\(|\b(?:password|pwd|\w{0,20}(?:key|token|secret))\s*=\s*(?:'([^']+)'|"([^"]+)"|\{([^}]+)\}|([^\s;&,]+))/gi;
const SHORTEST = 6;
const DEEPEST = 12;

/** `apiKey`, `api-key` and `API_KEY` are one name. */
export const upperSnake = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^a-z\d]+/gi, "_")
    .toUpperCase();

/** Whether a text holds a stretch that no person would write. */
export const looksRandom = (text: string): boolean =>
  RANDOM_RUN.test(text) || text.split(/[^A-Za-z]/).some((run) => run.split(/[a-z][A-Z]{2}/).length > 2);

function scopeOfPassword(value: string): Scope {
  if (value.length < 4 || PLACEHOLDER.test(value) || ROUND_NUMBER.test(value)) return "nowhere";
  return value.length < SHORTEST || (ONE_WORD.test(value) && value.length < 12) ? "beside-name" : "everywhere";
}

function scopeOf(name: string, value: string): Scope | undefined {
  if (SWITCH.test(value)) return undefined;
  if (NAMES_SECRET.test(upperSnake(name))) return scopeOfPassword(value);
  if (MAY_NAME_SECRET.test(name) && value.length >= (ORDINARY.test(value) ? 12 : SHORTEST)) return "everywhere";
  if (RANDOM_RUN.test(value)) return "everywhere";
  return value.length >= 8 && !ORDINARY.test(value) && !/MODEL$/i.test(name) ? "text" : undefined;
}

export const password = (name: string, value: string): Secret => ({ name, value, scope: scopeOfPassword(value) });

/** What one of the app's settings must not show: its value, and any secret that is a part of it. */
export function secretsInSetting(name: string, whole: string): Secret[] {
  const value = whole.trim();
  const passwords = [...value.matchAll(PASSWORD_IN_ADDRESS)]
    .map((match) => decoded(match.slice(1).find(Boolean) ?? ""))
    .flatMap((each) => (SWITCH.test(each) ? [] : password(name, each)));
  const scope = passwords.some((each) => each.scope !== "nowhere") ? "everywhere" : scopeOf(name, value);
  const parts = [
    ...passwords,
    ...(scope === "everywhere" ? partsOf(value).map((part) => ({ name, value: part, scope })) : []),
    ...(parsed(value) ? secretsInData(name, name, value) : []),
  ];
  return [...(scope ? [{ name, value, scope }] : []), ...parts];
}

/** A key is printed line by line, and a list of keys or a `Bearer` header is taken apart. */
function partsOf(value: string): string[] {
  if (parsed(value)) return [];
  const lines = value.split(/\r?\n|\\n/).map((line) => line.trim());
  return [
    ...lines.filter((line) => line.length >= 8 && !line.startsWith("-----") && scopeOfPassword(line) === "everywhere"),
    ...lines.flatMap((line) => line.split(/[\s,;]+/)).filter((word) => word.length >= 16 && looksRandom(word)),
  ].filter((part) => part !== value);
}

/**
 * The tokens in what a browser stores, at any depth of JSON. Most of such data is the app's own content, which a role
 * must still be able to read, so a value counts only by a name like `token` or by its looks.
 */
export function secretsInData(name: string, key: string, data: unknown, depth = 0): Secret[] {
  const inner = typeof data === "string" ? parsed(data) : data;
  if (typeof inner === "object" && inner !== null) {
    if (depth > DEEPEST) return [];
    return Object.entries(inner).flatMap(([each, value]) =>
      secretsInData(name, Array.isArray(inner) ? key : each, value, depth + 1),
    );
  }
  if (typeof data !== "string") return [];
  const value = data.trim().replace(/^"(.*)"$/, "$1");
  if (!isToken(upperSnake(key), value)) return [];
  return [value, ...partsOf(value)].map((part) => ({ name, value: part, scope: "everywhere" }));
}

function isToken(key: string, value: string): boolean {
  if (/TOKEN$|SECRET$|PASSWORD$/.test(key)) return scopeOfPassword(value) === "everywhere";
  if (CONTENT.test(value)) return false;
  if (key !== "KEY" && (NAMES_SECRET.test(key) || NAMES_SESSION.test(key)))
    return scopeOfPassword(value) === "everywhere" && (/\d/.test(value) || value.length >= 12);
  if (NAMES_RECORD.test(key) || /^https?:/.test(value) || !/^(Bearer )?[\w+=.:|~%-][\w+/=.:|~%-]{15,}$/.test(value))
    return false;
  return looksRandom(value) || /TOKEN|AUTH|SESSION|LOGIN/.test(key) || (value.length >= 20 && /\d/.test(value));
}

/** Any cookie that is long enough to sign someone in is taken to do so. */
export function secretsInCookie(name: string, key: string, value: string): Secret[] {
  const isLong = value.length >= (/\d/.test(value) && /[a-z]/i.test(value) ? 10 : 16);
  const whole: Secret[] =
    isLong && !CONTENT.test(decoded(value)) ? [{ name, value: decoded(value), scope: "everywhere" }] : [];
  return [...whole, ...secretsInData(name, key, decoded(value))];
}

/** The tokens in a URL's query or fragment. */
export function secretsInUrl(url: string): Secret[] {
  return [...url.matchAll(/[?&#]([\w.-]+)=([^&#\s]+)/g)].flatMap(([, key = "", spelt = ""]) => {
    const [name, value] = [`URL_TOKEN_${key}`, decoded(spelt)];
    const isLong = spelt.length >= 16 && (MAY_NAME_SECRET.test(key) || /^(sig|signature|code|ticket)$/i.test(key));
    const isNamed = NAMES_SECRET.test(upperSnake(key)) || NAMES_SESSION.test(upperSnake(key));
    return isLong || (isNamed && isToken(upperSnake(key), value)) ? { name, value, scope: "everywhere" } : [];
  });
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function parsed(text: string): object | undefined {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
