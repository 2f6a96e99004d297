// The process that `leaveReport` starts: writer.js RUN_FOLDER FILE
import { writeFile } from "node:fs/promises";
import { messageOf } from "../domain/errors.ts";
import { htmlReport } from "./html.ts";

const [runDir = "", file = ""] = process.argv.slice(2);
try {
  await writeFile(file, await htmlReport({ runDir }));
} catch (error) {
  console.log(messageOf(error));
  process.exitCode = 1;
}
