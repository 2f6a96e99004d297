import pLimit from "p-limit";

/**
 * Does the work for each item, at most `most` at once. After a failure no more is begun, and the first failure is thrown
 * once the work under way has ended, so that nothing goes on behind the caller's back.
 */
export async function forEachAtOnce<Item>(
  items: Item[],
  most: number,
  work: (item: Item, index: number) => Promise<unknown>,
): Promise<void> {
  const failures: unknown[] = [];
  const limit = pLimit(most);
  const attempt = async (item: Item, index: number): Promise<void> => {
    if (failures.length === 0) await work(item, index).catch((error: unknown) => failures.push(error));
  };
  await Promise.all(items.map((item, index) => limit(attempt, item, index)));
  if (failures.length > 0) throw failures[0];
}
