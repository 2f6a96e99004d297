import { criteriaOf, type Spec } from "../../domain/spec/spec.ts";
import { appFolder } from "./folder.ts";
import { graderCapSpent, isAtCap, type StudyJob } from "./job.ts";
import { graderSettings } from "./materials.ts";
import type { Brief } from "./plan.ts";

/** Has the grader's model write a brief's criteria, or only mark the user's, once for every app of that brief. */
export async function settleCriteria(job: StudyJob, { text, criteria: given }: Brief): Promise<void> {
  const { dir, plan } = job.study;
  const state = await job.run({
    purpose: "criteria",
    brief: given?.join("\n") ?? text,
    dir: appFolder(dir, job.id),
    settings: { ...graderSettings(dir, plan, "criteria"), mode: given ? "mark-criteria" : "write-criteria" },
  });
  const { spec } = state.history.ledger;
  if (isAtCap(state) || !spec) throw graderCapSpent(job);
  const criteria = criteriaOf(spec).map((criterion, index) => ({ ...criterion, id: `F1.${index + 1}` }));
  const settled: Spec = {
    name: "app",
    overview: text,
    audience: "",
    dataModel: "",
    design: "",
    assumptions: [],
    features: [{ title: "Criteria", description: "Settled before the app was built.", criteria }],
  };
  job.note({ criteria: settled });
}
