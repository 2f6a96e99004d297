import type { Details } from "../domain/views/types.ts";
import type { RunRecord } from "../report/read/record.ts";

type Readers = {
  [Kind in keyof Details]: (
    record: RunRecord,
    id: string,
    env: NodeJS.ProcessEnv,
  ) => Promise<Details[Kind] | undefined>;
};

// Git, and what finds it, are loaded only when code is looked at.
const code = () => import("../report/read/code-changes.ts");

export const DETAILS: Readers = {
  criterion: async (record, id) => record.proofs([id])[0],
  finding: async (record, id) => record.finding(id),
  document: async (record, id) => record.document(id),
  transcript: async (record, id) => record.transcript(id),
  plan: async (record) => (await import("./plan.ts")).planOf(record),
  async changes({ runDir, detailed }, _id, env) {
    const { changesByRound, checkpointsOf } = await code();
    return changesByRound(await checkpointsOf(runDir, env), detailed.history);
  },
  async file({ runDir }, id, env) {
    if (!/^[\da-f]{40}$/.test(id)) return undefined;
    const checkpoints = await (await code()).checkpointsOf(runDir, env);
    return (await checkpoints.contents([id])).get(id);
  },
};

export const isDetail = (kind: string): kind is keyof Details => Object.hasOwn(DETAILS, kind);
