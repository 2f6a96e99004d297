import type { Page } from "playwright-core";
import { LATE, within } from "../../browser/failure.ts";

/** What a tab's browser keeps, by names such as `localStorage notes`. The values serve only to tell a change. */
export type Stored = Map<string, string>;

const READ_MS = 3000;

export async function storageOf(page: Page): Promise<Stored | undefined> {
  const reading = Promise.all([page.evaluate(readStorage), page.context().cookies()]).catch(() => undefined);
  const found = await within(READ_MS, reading);
  if (!found || found === LATE) return undefined;
  const [entries, cookies] = found;
  return new Map([...entries, ...cookies.map(({ name, value }): [string, string] => [`cookie ${name}`, value])]);
}

export function storageChanges(before: Stored | undefined, after: Stored | undefined): string[] {
  if (!before || !after) return [];
  return [...new Set([...before.keys(), ...after.keys()])].filter((name) => before.get(name) !== after.get(name));
}

/** Runs in the page. */
async function readStorage(): Promise<[string, string][]> {
  const entries: [string, string][] = [];
  const digest = (text: string): string => {
    let hash = 0;
    for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
    return String(hash);
  };
  const answerTo = <Value>(request: IDBRequest<Value>): Promise<Value> =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  const plain = (_: string, value: unknown): unknown =>
    typeof value === "bigint" ? String(value) : ArrayBuffer.isView(value) ? value.byteLength : value;

  for (const area of ["localStorage", "sessionStorage"] as const) {
    for (const [key, value] of Object.entries(window[area])) entries.push([`${area} ${key}`, digest(value)]);
  }
  for (const { name = "" } of await indexedDB.databases()) {
    const database = await answerTo(indexedDB.open(name));
    try {
      for (const store of Array.from(database.objectStoreNames)) {
        const records = database.transaction(store).objectStore(store);
        const contents = await Promise.all([answerTo(records.count()), answerTo(records.getAll(null, 200))]);
        if (contents[0] > 0) entries.push([`IndexedDB ${name}/${store}`, digest(JSON.stringify(contents, plain))]);
      }
    } finally {
      database.close();
    }
  }
  return entries;
}
