import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { UsageError } from "../../domain/util/errors.ts";

export type CloudName = "bedrock" | "vertex";

const isOn = (value = ""): boolean => /^(1|true|yes|on)$/i.test(value.trim());

/** An empty variable counts as unset. */
export function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

/** Claude Code's switches count only where there is no key, since a shell may hold them for Claude Code alone. */
export function chosenCloud(env: NodeJS.ProcessEnv): CloudName | undefined {
  const named = variable(env, "WHETSTONE_PROVIDER")?.toLowerCase();
  if (named === "bedrock" || named === "vertex") return named;
  if (named && named !== "anthropic") throw new UsageError("WHETSTONE_PROVIDER must be anthropic, bedrock or vertex.");
  if (named || variable(env, "ANTHROPIC_API_KEY") || variable(env, "ANTHROPIC_AUTH_TOKEN")) return undefined;
  if (isOn(env.CLAUDE_CODE_USE_BEDROCK)) return "bedrock";
  return isOn(env.CLAUDE_CODE_USE_VERTEX) ? "vertex" : undefined;
}

/** A region becomes part of the address to which credentials are sent. */
export function requireRegion(region: string | undefined, name: string, example: string): string {
  if (region && /^[a-z][a-z\d-]*$/.test(region)) return region;
  throw new UsageError(`Set ${name} to the region that serves the model, such as ${example}.`);
}

/** They are large, so only those who use a cloud install them. */
export function requirePackages(cloud: string, packages: string[]): void {
  try {
    for (const name of packages) createRequire(import.meta.url).resolve(name);
  } catch {
    throw new UsageError(
      `${cloud} needs packages of its own. Install them beside Whetstone, with --global if it was installed that way:\n  npm install ${packages.join(" ")}`,
    );
  }
}

export function awsFiles(env: NodeJS.ProcessEnv): { filepath: string; configFilepath: string } {
  const inHome = (name: string): string => join(env.HOME ?? "/", ".aws", name);
  return {
    filepath: variable(env, "AWS_SHARED_CREDENTIALS_FILE") ?? inHome("credentials"),
    configFilepath: variable(env, "AWS_CONFIG_FILE") ?? inHome("config"),
  };
}

export function googleFile(env: NodeJS.ProcessEnv): string {
  const gcloud = variable(env, "CLOUDSDK_CONFIG") ?? join(env.HOME ?? "/", ".config/gcloud");
  return variable(env, "GOOGLE_APPLICATION_CREDENTIALS") ?? join(gcloud, "application_default_credentials.json");
}

/** The files that hold the credentials of these clouds. */
export function credentialFiles(env: NodeJS.ProcessEnv, clouds: CloudName[] = ["bedrock", "vertex"]): string[] {
  const tokens = ["AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"];
  const files = {
    bedrock: [...Object.values(awsFiles(env)), ...tokens.flatMap((name) => variable(env, name) ?? [])],
    vertex: [googleFile(env)],
  };
  return clouds.flatMap((cloud) => files[cloud].map((file) => resolve(file))).filter((file) => existsSync(file));
}
