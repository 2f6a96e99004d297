import { join } from "node:path";
import type { Target } from "../../domain/settings/target.ts";
import { requireReportFiles } from "../../report/files.ts";
import type { SettingsInput } from "../../run/input/settings.ts";
import type { Invocation } from "../../run/store/store.ts";
import { resolveTarget } from "../../run/targets/target.ts";

/** What `qa`, `check` and `sweep` are asked to do, by the command or by a program. */
export interface TestRequest extends Invocation {
  /** As the user gave it. */
  target: Target;
  settings: SettingsInput;
  config?: string;
  /** The reports to write. */
  out?: string[];
}

/** The app in full. A report that could not be written, or would overwrite an input, is refused before any work. */
export async function targetOf(request: TestRequest, inputs: string[] = []): Promise<Target> {
  const target = resolveTarget(request, request.target);
  requireReportFiles(request.out, [...inputs, join(target.location, "index.html")]);
  return target;
}
