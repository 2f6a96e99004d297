import { existsSync } from "node:fs";
import { UsageError } from "../../domain/util/errors.ts";
import { credential } from "../connection.ts";
import { awsFiles, variable } from "./provider.ts";

type Library = typeof import("@aws-sdk/credential-providers");
type Credentials = Awaited<ReturnType<ReturnType<Library["fromIni"]>>>;
type Source = (library: Library) => () => Promise<Credentials>;

const RENEW_BEFORE_MS = 5 * 60_000;

/** Gives credentials that are good for a request now. Those with no expiry are read again, as a file may be renewed. */
export function awsCredentials(env: NodeJS.ProcessEnv, region: string): () => Promise<Credentials> {
  const accessKeyId = credential(env, "AWS_ACCESS_KEY_ID");
  const secretAccessKey = credential(env, "AWS_SECRET_ACCESS_KEY");
  if (accessKeyId && secretAccessKey) {
    const sessionToken = credential(env, "AWS_SESSION_TOKEN") || undefined;
    return async () => ({ accessKeyId, secretAccessKey, sessionToken });
  }
  if (accessKeyId || secretAccessKey) throw new UsageError("Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
  const source = sourceIn(env, region);
  let last: Credentials | undefined;
  return async () => {
    if (!last?.expiration || last.expiration.getTime() < Date.now() + RENEW_BEFORE_MS)
      last = await source(await import("@aws-sdk/credential-providers"))();
    return last;
  };
}

/**
 * The one source that the environment names. AWS's default chain would read this process's own environment whatever a
 * caller passed, and would end by asking the network for a machine's role.
 */
function sourceIn(env: NodeJS.ProcessEnv, region: string): Source {
  const given = (name: string): string => variable(env, `AWS_${name}`) ?? "";
  const files = awsFiles(env);
  const clientConfig = { region };
  const profile: Source = ({ fromIni }) =>
    fromIni({ ...files, profile: given("PROFILE") || "default", ignoreCache: true, clientConfig });
  if (given("PROFILE")) return profile;
  if (given("WEB_IDENTITY_TOKEN_FILE")) {
    const role = { webIdentityTokenFile: given("WEB_IDENTITY_TOKEN_FILE"), roleArn: given("ROLE_ARN") };
    return ({ fromTokenFile }) => fromTokenFile({ ...role, clientConfig });
  }
  if (given("CONTAINER_CREDENTIALS_RELATIVE_URI") || given("CONTAINER_CREDENTIALS_FULL_URI")) {
    return ({ fromHttp }) =>
      fromHttp({
        awsContainerCredentialsRelativeUri: given("CONTAINER_CREDENTIALS_RELATIVE_URI"),
        awsContainerCredentialsFullUri: given("CONTAINER_CREDENTIALS_FULL_URI"),
        awsContainerAuthorizationToken: given("CONTAINER_AUTHORIZATION_TOKEN"),
        awsContainerAuthorizationTokenFile: given("CONTAINER_AUTHORIZATION_TOKEN_FILE"),
      });
  }
  if (given("EC2_METADATA_DISABLED") === "false") return ({ fromInstanceMetadata }) => fromInstanceMetadata();
  if (Object.values(files).some((file) => existsSync(file))) return profile;
  throw new UsageError(
    "There are no AWS credentials. Set AWS_BEARER_TOKEN_BEDROCK, AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. To use an EC2 instance's role, set AWS_EC2_METADATA_DISABLED=false.",
  );
}
