import { upperSnake } from "../util/secret-rules.ts";

/** The usual port of each kind of database, queue and mail server, by the scheme of its URL or a word of its name. */
const PORTS: Record<string, number> = {
  ...{ postgres: 5432, postgresql: 5432, pgsql: 5432, pg: 5432, pgbouncer: 6432, cockroach: 26257, cockroachdb: 26257 },
  ...{ mysql: 3306, mariadb: 3306, mssql: 1433, sqlserver: 1433, oracle: 1521, db2: 50000, clickhouse: 8123 },
  ...{ mongo: 27017, mongodb: 27017, couchdb: 5984, couchbase: 11210, cassandra: 9042, scylla: 9042, arango: 8529 },
  ...{ neo4j: 7687, bolt: 7687, influx: 8086, influxdb: 8086, rethinkdb: 28015, etcd: 2379, zookeeper: 2181 },
  ...{ redis: 6379, rediss: 6379, valkey: 6379, memcache: 11211, memcached: 11211 },
  ...{ elastic: 9200, elasticsearch: 9200, opensearch: 9200, solr: 8983, meili: 7700, meilisearch: 7700 },
  ...{ typesense: 8108, qdrant: 6333, milvus: 19530 },
  ...{ amqp: 5672, amqps: 5671, rabbit: 5672, rabbitmq: 5672, kafka: 9092, nats: 4222, mqtt: 1883, mqtts: 8883 },
  ...{ stomp: 61613, activemq: 61616, pulsar: 6650, beanstalk: 11300, beanstalkd: 11300, temporal: 7233 },
  ...{ smtp: 587, smtps: 465, imap: 143, imaps: 993, pop3: 110, pop3s: 995, mail: 587, email: 587, mailer: 587 },
};
const SERVICE_PORTS = new Set([...Object.values(PORTS), 25, 1025, 2525, 5433, 6380, 6543, 7474, 15672, 26379, 54321]);

const KINDS = [
  ...Object.keys(PORTS),
  "db database datasource datastore sql sqlite libsql duckdb rds dynamo dynamodb cosmos firestore supabase turso neon",
  "planetscale upstash kv cache convex pocketbase appwrite hasura surreal surrealdb fauna xata pinecone weaviate chroma",
  "snowflake queue broker mq sqs sns pubsub celery qstash servicebus mailgun sendgrid postmark ses",
].flatMap((words) => words.toUpperCase().split(" "));
const KIND = `(?:^|_)(?:${KINDS.join("|")})\\d?`;
const HOST = "HOSTS?|HOSTNAME|HOSTADDR|SERVERS?|ADDR(?:ESS(?:ES)?)?|BROKERS|NODES?|CONTACT_POINTS|SOCKET|RELAY";
const ADDRESS = `${HOST}|UR[LI]S?|DSN|ENDPOINT|CONN(?:ECTION)?_?STR(?:ING)?`;
const NAMES_ADDRESS = new RegExp(`${KIND}(?:_\\w+_|_)?(?:${ADDRESS})(?:_\\w+)?$`);
/** `EMAIL_API_URL` is a service, and `EMAIL_LOGO_URL` is not. */
const NAMES_WEB_ADDRESS = new RegExp(`${KIND}(?:_(?:REST|API|HTTP|GRAPHQL|PROJECT|CLOUD|ADMIN))*_?(?:${ADDRESS})$`);
const NAMES_KIND = new RegExp(`${KIND}(_|$)`);
const NAMES_HOST = new RegExp(`(?:${HOST})$`);
const NAMES_PORT = new RegExp(`${KIND}(?:_\\w+_|_)?PORT$`);
const NAMES_FILE = /(^|_)(DB|DATABASE|SQLITE3?|DUCKDB|LEVELDB)_?(PATH|FILE|FILENAME|DIR|LOCATION|STORAGE)$|^PGSERVICE/;
/** The last part of a name, where several settings together say how to connect. */
const PART = new RegExp(
  `_?(?:${ADDRESS}|PORT|USER(?:_?NAME)?|LOGIN|PASS(?:WORD|WD|FILE)?|PWD|(?:AUTH_|ANON_|SERVICE_ROLE_|SERVICE_|READ_ONLY_)?(?:TOKEN|KEY|SECRET)|(?<=.)(?:DATABASE|DBNAME|DB)|NAME|SSL_?MODE|VHOST)$`,
);

const WEB = /^(https?|wss?)$/;
const HOSTED =
  /(^|\.)(supabase\.(co|in)|pooler\.supabase\.com|neon\.tech|turso\.io|upstash\.io|firebaseio\.com|firebasedatabase\.app|(firestore|pubsub|spanner|bigquery)\.googleapis\.com|mongodb\.net|mongodb-api\.com|psdb\.cloud|convex\.cloud|xata\.sh|fauna\.com|pinecone\.io|qdrant\.io|weaviate\.(network|cloud)|cockroachlabs\.cloud|clickhouse\.cloud|snowflakecomputing\.com|aivencloud\.com|cloudamqp\.com|confluent\.cloud|redislabs\.com|redis-cloud\.com|cloud\.es\.io|found\.io|elastic-cloud\.com|cloud2?\.influxdata\.com|cloudant\.com|databases\.neo4j\.io|hasura\.app|nhost\.run|pockethost\.io|prisma-data\.net|db\.ondigitalocean\.com|api\.airtable\.com|api\.(eu\.)?mailgun\.net|api\.(sendgrid|postmarkapp|resend)\.com|(database|servicebus|cache|(queue|table)\.core)\.windows\.net|(documents|database|cosmos)\.azure\.com|(rds|cache|es|docdb|redshift|(sqs|sns|dynamodb|email|email-smtp)(\.[\w-]+)?)\.amazonaws\.com)$/i;
const SERVER_NAME =
  /^(smtp|imap|pop3?|mail|db|redis|mysql|postgres(ql)?|mongo(db)?|rabbitmq|kafka)[\d-]*\.[\w.-]+\.[a-z]+$/i;
/** JDBC, PDO, Go's MySQL driver and Oracle; then the keywords of libpq, ADO, ODBC and Azure. */
const CONNECTION_STRING =
  /^(jdbc|r2dbc|odbc):|^(mysql|pgsql|sqlsrv|dblib|oci|dbi):\w+[=:]|@(tcp|unix)\(|\(DESCRIPTION\s*=|^\w+\/\S+@[\w./-]+:\d+[/:]|(^|[\s;])(dbname|hostaddr|data source|initial catalog|database|accountendpoint|queueendpoint|defaultendpointsprotocol)\s*=|(^|[\s;])(host|server)\s*=.*[\s;](port|user( id|name)?|uid|password|pwd)\s*=/i;
const DATABASE_FILE =
  /^sqlite3?(\+\w+)?:|^file:|\.(db3?|sqlite3?|s3db|duckdb|mdb|accdb)(\?.*)?$|\.s\.PGSQL|(mysqld?|redis[\w-]*)\.sock$/i;
const URLS = /(?<![\w+.-])([a-z][\w+.-]{0,40}):\/\/(?:([^\s/"']*)@)?([^\s/?#;"']*)/gi;
const HOST_AND_PORT = /^(?:tcp:)?(\[[\da-f:]+\]|[\w.-]+)(?:[:,](\d{1,5}))?$/i;

interface Server {
  host: string;
  port?: number;
}

/** Settings that together lead to one database, queue or mail server. */
export interface Service {
  /** The setting with the address comes first. */
  names: string[];
  /** Each is HOST:PORT, since a host alone would open all its ports. A file has none. */
  hosts: string[];
}

/**
 * Finds the services that an app's settings address, by value and by name. The user and password beside an address
 * go with it, or the app would try them on the default host.
 */
export function servicesIn(environment: Readonly<Record<string, string>>): Service[] {
  const groups = new Map<string, Setting[]>();
  for (const [name, value] of Object.entries(environment)) {
    const key = upperSnake(name);
    const stem = PART.test(key) ? key.replace(PART, "").replace(/_API$/, "") : `=${name}`;
    if (value.trim()) groups.set(stem, [...(groups.get(stem) ?? []), { name, key, value: value.trim() }]);
  }
  return [...groups].flatMap(([stem, group]) => {
    const addresses = group.filter((setting) => isAddress(setting, group));
    const others = group.filter((setting) => !addresses.includes(setting) && !/^https?:/.test(setting.value));
    // Two addresses may be two servers, and one that is named as safe must not bring the other along.
    return addresses.map((address) => ({
      names: [address, ...(NAMES_KIND.test(stem) || NAMES_HOST.test(address.key) ? others : [])].map(
        ({ name }) => name,
      ),
      hosts: hostsOf(address, group),
    }));
  });
}

interface Setting {
  name: string;
  /** The name in capitals, with `_` between its words. */
  key: string;
  value: string;
}

const partOf = (group: Setting[], part: RegExp): Setting | undefined => group.find(({ key }) => part.test(key));

function isAddress({ key, value }: Setting, group: Setting[]): boolean {
  if (/^(true|false|none|null)$|:memory:|^memory:/i.test(value)) return false;
  if (CONNECTION_STRING.test(value) || DATABASE_FILE.test(value) || NAMES_FILE.test(key)) return true;
  const urls = [...value.matchAll(URLS)];
  if (urls.some(([, scheme = "", user, hosts = ""]) => isServiceUrl(scheme.toLowerCase(), user, hosts))) return true;
  if (urls.length > 0) return (WEB.test(urls[0]?.[1] ?? "") ? NAMES_WEB_ADDRESS : NAMES_ADDRESS).test(key);
  // `EMAIL_FROM_ADDRESS` is a sender, and `DB_HOST_TIMEOUT` a number.
  if (NAMES_ADDRESS.test(key) && !/@|^\d+$/.test(value)) return true;
  const servers = serversIn(value);
  if (servers.some((server) => isKnownServer(server) || SERVER_NAME.test(server.host))) return true;
  const database = partOf(group, /.(DATABASE|DB_?NAME|_DB)$|^(DB|DATABASE)_NAME$/);
  if (NAMES_HOST.test(key) && servers.length > 0)
    return database !== undefined || SERVICE_PORTS.has(Number(partOf(group, /PORT$/)?.value));
  // With no host, a client goes to the user's own machine.
  if (NAMES_PORT.test(key) || key === "PGDATABASE") return !partOf(group, NAMES_HOST);
  return key === database?.key && !partOf(group, NAMES_HOST) && Boolean(partOf(group, /USER(_?NAME)?$|PASS(WORD)?$/));
}

function isServiceUrl(scheme: string, user: string | undefined, hosts: string): boolean {
  const servers = serversIn(hosts);
  if (WEB.test(scheme)) return servers.some(isKnownServer);
  if (scheme.split("+").some((part) => KINDS.includes(part.toUpperCase()) || /^(s3|gs|sb|prisma|unix)$/.test(part)))
    return true;
  // A link into a phone's app has neither a login nor a port.
  return !/^(socks|stun|turn|exp$|otpauth)/.test(scheme) && (Boolean(user) || servers.some(({ port }) => port));
}

const isKnownServer = ({ host, port }: Server): boolean =>
  HOSTED.test(host) || (SERVICE_PORTS.has(port ?? 0) && /[a-z.]/i.test(host));

function serversIn(list: string): Server[] {
  return list.split(/\s*[,;]\s*(?!\d+$)/).flatMap((each) => {
    const [, host, port] = HOST_AND_PORT.exec(each.trim()) ?? [];
    return host ? { host, port: port ? Number(port) : undefined } : [];
  });
}

function hostsOf({ key, value }: Setting, group: Setting[]): string[] {
  if (DATABASE_FILE.test(value) || NAMES_FILE.test(key)) return [];
  const usual = (words: string): number | undefined =>
    words
      .toLowerCase()
      .split(/[_+]|(?<=^pg)/)
      .map((word) => (Object.hasOwn(PORTS, word) ? PORTS[word] : undefined))
      .find(Boolean);
  const keyword = (names: string): string | undefined =>
    new RegExp(`(?:^|[\\s;:(?&])(?:${names})\\s*=\\s*'?([^\\s;&')]+)`, "i").exec(value)?.[1];
  const givenPort = Number(keyword("port") ?? partOf(group, /PORT$/)?.value) || undefined;
  const spelt = (servers: Server[], ports: (number | undefined)[]): string[] =>
    servers.flatMap(({ host, port }) => (port ? [port] : ports).flatMap((each) => (each ? `${host}:${each}` : [])));

  const inUrls = [...value.matchAll(URLS)].flatMap(([, scheme = "", , hosts = ""]) => {
    const port = WEB.test(scheme) ? (scheme.endsWith("s") ? 443 : 80) : (givenPort ?? usual(scheme));
    return spelt(serversIn(hosts), [port]);
  });
  if (value.includes("://")) return inUrls;
  const named = keyword("host|hostaddr|server|data source") ?? /@(?:tcp\(|\/\/)?([\w.-]+:\d+)/.exec(value)?.[1];
  const isBare = !CONNECTION_STRING.test(value) && !/(PORT|DATABASE|DB|NAME)$/.test(key.replace(/HOSTNAME$/, ""));
  const port = givenPort ?? usual(key) ?? usual(value.split(/[:.]/)[0] ?? "");
  return spelt(serversIn(named ?? (isBare ? value : "localhost")), port ? [port] : [PORTS.postgres, PORTS.mysql]);
}
