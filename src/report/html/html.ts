import { messageOf } from "../../domain/util/errors.ts";
import { counted } from "../../domain/util/text.ts";
import type { Proof, Replay, ReportContents, RunContents } from "../../domain/views/types.ts";
import { changesByRound, checkpointsOf } from "../read/code-changes.ts";
import { RunRecord } from "../read/record.ts";
import { redactedJson, redactorFor } from "../redact.ts";
import { embedPictures } from "./embed-pictures.ts";
import { Packer } from "./packer.ts";
import { openShell } from "./shell.ts";

/** With room to spare under 20 MB, which mail and chat will still carry. */
const LARGEST_REPORT = 19_000_000;

/** A run's report as one page that needs no other file: the dashboard's app, with the run's data in it. */
export async function htmlReport({ runDir }: { runDir: string }, env = process.env): Promise<string> {
  const record = new RunRecord(runDir);
  const run = record.contents();
  const { settings, start } = record.detailed.history;
  const packer = new Packer(await redactorFor(settings, env, start.target));

  const criteria = run.features.flatMap(({ rows }) => rows.map(({ criterion }) => criterion.id));
  const proofs = record.proofs(criteria);
  const evidence = run.findings.map(({ id }) => [id, record.finding(id)] as const);
  packer.add(
    "criterion",
    criteria.map((id, index) => [id, proofs[index]]),
  );
  packer.add("finding", evidence);
  packer.add(
    "document",
    run.documents.map(({ name }) => [name, record.document(name)]),
  );
  const transcripts = run.transcripts.map(({ name }) => [name, record.transcript(name) ?? []] as const);
  packer.addTranscripts(transcripts);
  await packCode(packer, record, env).catch((error: unknown) =>
    packer.leftOut.push(`The changes to the code could not be read: ${messageOf(error)}`),
  );

  const shell = openShell("'none'");
  const contents = (): string => {
    const report: ReportContents = { run, writtenAt: Date.now(), leftOut: packer.leftOut };
    return `<script type="application/json" id="report">${redactedJson(report, packer.redact).replaceAll("<", "\\u003c")}</script>`;
  };
  const room =
    LARGEST_REPORT - Buffer.byteLength(shell.page({ before: contents(), after: packer.elements.join("\n") }));
  const names = byImportance(
    run,
    proofs.flat(),
    evidence.flatMap(([, each]) => [each?.seen ?? [], each?.fixed ?? []].flat()),
  );
  const said = transcripts.flatMap(([, entries]) => entries.flatMap(({ pictures = [] }) => pictures));
  const { pictures, shrunk, leftOut } = await embedPictures(runDir, [...names, ...said], room);
  if (shrunk > 0) packer.leftOut.push(`${counted(shrunk, "picture is", "pictures are")} made smaller.`);
  if (leftOut > 0) packer.leftOut.push(`${counted(leftOut, "picture is", "pictures are")} left out.`);

  const [cover = "", ...others] = pictures.map(
    ({ names, url }) => `<script type="text/plain" data-pictures="${names.join(" ")}">${url}</script>`,
  );
  return shell.page({ before: `${contents()}\n${cover}`, after: [...packer.elements, ...others].join("\n") });
}

/** First what a reader opens first: the app, what went wrong, and what the workspace holds. Then the later rounds. */
function byImportance(run: RunContents, proofs: Proof[], ofFindings: Replay[]): string[] {
  const taken = ({ result }: Replay): string[] => Object.values(result?.pictures ?? {}).flatMap((name) => name ?? []);
  const recency = ({ round }: Proof): number => round ?? Number.MAX_SAFE_INTEGER;
  const latestFirst = proofs.toSorted((first, second) => recency(second) - recency(first));
  return [
    ...(run.cover ? [run.cover.file] : []),
    ...run.rounds.flatMap(({ pictures }) => pictures.map(({ file }) => file)),
    ...latestFirst.flatMap(({ replays }) => replays.filter(({ result }) => result?.problem).flatMap(taken)),
    ...ofFindings.flatMap(taken),
    ...latestFirst.flatMap(({ replays, judgement }) => [
      ...(judgement ? [judgement.picture] : []),
      ...replays.flatMap(taken),
    ]),
  ];
}

async function packCode(packer: Packer, { runDir, detailed }: RunRecord, env: NodeJS.ProcessEnv): Promise<void> {
  if (detailed.history.start.target) return;
  const checkpoints = await checkpointsOf(runDir, env);
  const changes = await changesByRound(checkpoints, detailed.history);
  packer.add("changes", [["all", changes]]);
  const ids = changes
    .toReversed()
    .flatMap(({ files }) => files.flatMap(({ before, after }) => [after ?? [], before ?? []].flat()));
  if (ids.length > 0) packer.add("file", [...(await checkpoints.contents([...new Set(ids)]))]);
}
