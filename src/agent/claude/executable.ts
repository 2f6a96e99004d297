import { createRequire } from "node:module";
import { UsageError } from "../../domain/util/errors.ts";

/** The SDK's own program, which the sandbox must be told to show. */
export function sdkExecutable(): string {
  const fromSdk = createRequire(createRequire(import.meta.url).resolve("@anthropic-ai/claude-agent-sdk"));
  const platform = `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}`;
  for (const name of [platform, `${platform}-musl`]) {
    try {
      return fromSdk.resolve(`${name}/claude`);
    } catch {}
  }
  throw new UsageError(`The package ${platform} is missing. Install Whetstone again without --omit=optional.`);
}
