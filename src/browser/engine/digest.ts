import { createHash } from "node:crypto";
import type { ClientRequest } from "node:http";

/** Stands for what the answer to a request says. One that breaks off has no digest, nor has one that sets a cookie. */
export function digestOfAnswer(request: ClientRequest): Promise<string | undefined> {
  return new Promise((resolve) => {
    const giveUp = (): void => resolve(undefined);
    request.on("error", giveUp).on("response", (answer) => {
      const hash = createHash("sha1").update(`${answer.statusCode} ${answer.headers.location}\n`);
      answer.on("data", (chunk) => hash.update(chunk));
      answer.on("end", () => resolve(answer.headers["set-cookie"] ? undefined : hash.digest("hex")));
      answer.on("close", giveUp).on("error", giveUp);
    });
  });
}
