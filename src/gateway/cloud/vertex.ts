import { existsSync, readFileSync } from "node:fs";
import type { AuthClient } from "google-auth-library";
import { z } from "zod";
import type { Rejection } from "../../domain/ports/model-failure.ts";
import { decode } from "../../domain/util/decode.ts";
import { messageOf, UsageError } from "../../domain/util/errors.ts";
import { parseJson } from "../../domain/util/json.ts";
import { baseUrl, credential } from "../connection.ts";
import { type CloudAccess, signingIn } from "./cloud-upstream.ts";
import { googleFile, requirePackages, requireRegion, variable } from "./provider.ts";

type Library = typeof import("google-auth-library");
type SignIn = (library: Library, send: typeof fetch) => Pick<AuthClient, "getRequestHeaders">;

const SCOPES = ["https://www.googleapis.com/auth/cloud-platform"];
const CredentialsFile = z.looseObject({ type: z.string(), project_id: z.string().optional() });

export function vertex(env: NodeJS.ProcessEnv): CloudAccess {
  requirePackages("Vertex", ["@anthropic-ai/vertex-sdk", "google-auth-library"]);
  const region = requireRegion(variable(env, "CLOUD_ML_REGION"), "CLOUD_ML_REGION", "global");
  const baseURL = baseUrl(env, "ANTHROPIC_VERTEX_BASE_URL")?.href ?? null;
  const { signIn, project } = credentialsIn(env);
  const projectId = variable(env, "ANTHROPIC_VERTEX_PROJECT_ID") ?? variable(env, "GOOGLE_CLOUD_PROJECT") ?? project;
  if (!projectId) throw new UsageError("Set ANTHROPIC_VERTEX_PROJECT_ID to the Google Cloud project that pays.");

  return {
    idOf: (model) => model.replace(/-(\d{8})$/, "@$1"),
    oldVersion: "vertex-2023-10-16",
    isRegional: () => region !== "global",
    adviceOn,
    async connect(options) {
      const { AnthropicVertex } = await import("@anthropic-ai/vertex-sdk");
      const library = await import("google-auth-library");
      let google: ReturnType<SignIn> | undefined;
      const getRequestHeaders = signingIn("Google Cloud", async () => {
        google ??= signIn(library, options.fetch);
        return google.getRequestHeaders();
      });
      // Given no client, the SDK would look for credentials itself, and ask the network for a machine's account.
      const authClient = { getRequestHeaders } as AuthClient;
      return new AnthropicVertex({ ...options, region, projectId, baseURL, authClient });
    },
  };
}

/** The one source that the environment names. */
function credentialsIn(env: NodeJS.ProcessEnv): { signIn: SignIn; project?: string } {
  const token = credential(env, "CLOUDSDK_AUTH_ACCESS_TOKEN");
  if (token)
    return { signIn: () => ({ getRequestHeaders: async () => new Headers({ authorization: `Bearer ${token}` }) }) };
  const file = googleFile(env);
  if (existsSync(file)) {
    const json = readCredentials(file);
    return {
      project: json.project_id,
      signIn: ({ GoogleAuth }, fetchImplementation) =>
        new GoogleAuth({ scopes: SCOPES }).fromJSON(json, { transporterOptions: { fetchImplementation } }),
    };
  }
  if (variable(env, "GOOGLE_APPLICATION_CREDENTIALS"))
    throw new UsageError(`GOOGLE_APPLICATION_CREDENTIALS names ${file}, which does not exist.`);
  if (variable(env, "METADATA_SERVER_DETECTION") === "assume-present")
    return { signIn: ({ Compute }) => new Compute({ scopes: SCOPES }) };
  throw new UsageError(
    "There are no Google Cloud credentials. Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS. To use a Google Cloud machine's own account, set METADATA_SERVER_DETECTION=assume-present.",
  );
}

function readCredentials(file: string): z.infer<typeof CredentialsFile> {
  let text: string;
  try {
    text = decode(readFileSync(file), "It");
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error)}`);
  }
  // The file holds a secret, so the error does not quote it.
  const json = parseJson(text, CredentialsFile);
  if (!json) throw new UsageError(`${file} is not a file of Google Cloud credentials.`);
  return json;
}

function adviceOn({ status, message }: Rejection): string | undefined {
  if (status === 401) return "Renew your Google Cloud credentials, as with `gcloud auth application-default login`.";
  if (status === 403)
    return "Enable the Vertex AI API in the project, and give the account the role roles/aiplatform.user.";
  if (status === 404 || (status === 400 && /not servable|not allowed to use/i.test(message)))
    return "Enable the model in the project's Model Garden, and check that CLOUD_ML_REGION serves it.";
  return undefined;
}
