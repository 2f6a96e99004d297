// The process that `writeReportOnClose` starts: writer.js RUN_FOLDER DRAFT FILE
import { rename, writeFile } from "node:fs/promises";
import { messageOf } from "../domain/util/errors.ts";
import { htmlReport } from "./html/html.ts";

const [runDir = "", draft = "", file = ""] = process.argv.slice(2);
try {
  await writeFile(draft, await htmlReport({ runDir }));
  await rename(draft, file);
} catch (error) {
  console.log(messageOf(error));
  process.exitCode = 1;
}
