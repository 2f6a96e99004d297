import type { BaseAnthropic } from "@anthropic-ai/bedrock-sdk";
import { type Dispatcher, fetch as undiciFetch } from "undici";
import { messageOf } from "../../domain/util/errors.ts";
import { Mask } from "../../domain/util/secrets.ts";
import { customHeaders, openConnections } from "../connection.ts";
import type { Cloud, Upstream, UpstreamResponse } from "../model-service.ts";

/** What each cloud's SDK is given: the gateway keeps the clock, and the supervisor decides on retries. */
export interface ClientOptions {
  fetch: typeof fetch;
  maxRetries: 0;
  timeout: number;
  logLevel: "off";
}

export interface CloudAccess extends Cloud {
  /** The cloud's id for a model that may be given by Anthropic's name. */
  idOf(model: string): string;
  /** Its name for version 2023-06-01 of the API. Later versions have one name everywhere. */
  oldVersion: string;
  /** Loads the SDK. */
  connect(options: ClientOptions): Promise<Pick<BaseAnthropic, "post">>;
  /** Called with a stream of events, for a cloud whose streams need more than passing on. */
  adaptStream?(events: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array>;
}

/** Signing in failed, so no request was made. */
export class NoCredentials extends Error {}

/** Streams a long file as it is written, instead of after a silence that looks like a stall. */
const TOOL_STREAMING = "fine-grained-tool-streaming-2025-05-14";
const NEVER_MS = 2_000_000_000;
const PASSING_TROUBLE =
  /ECONN|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ETIMEDOUT|timed? ?out|fetch failed|socket|throttl|rate exceeded/i;

/** Carries requests of the Messages API through a cloud's SDK, which signs them and translates both ways. */
export function openCloudUpstream(access: CloudAccess, env: NodeJS.ProcessEnv): Upstream {
  const custom = customHeaders(env);
  const keys = new Mask().addKeys("key", Object.values(custom));
  const connections = openConnections(env);
  let client: ReturnType<CloudAccess["connect"]> | undefined;
  let refusesBetas = false;

  const send: typeof fetch = (url, init) => {
    // Tokens are renewed through the night, and AWS quotes one back when a signature is wrong.
    const headers = new Headers(init?.headers);
    const signed = headers.get("authorization") ?? "";
    const sent = [/^Bearer (.+)/.exec(signed)?.[1], /Credential=([^/]+)/.exec(signed)?.[1]];
    keys.addKeys("key", [...sent, headers.get("x-amz-security-token") ?? undefined]);
    return fetchThrough(connections.to(new URL(String(url))), String(url), { ...init, headers });
  };

  async function post(
    path: string,
    body: object,
    role: string,
    betas: string[],
    signal: AbortSignal,
  ): Promise<Response> {
    client ??= access.connect({ fetch: send, maxRetries: 0, timeout: NEVER_MS, logLevel: "off" });
    const headers = { "x-whetstone-role": role, ...custom, "anthropic-beta": betas.join(",") || null };
    return (await client).post(path, { body, headers, signal }).asResponse().catch(asResponse);
  }

  return {
    cloud: access,
    async send(path, { headers, body, signal }) {
      const asked = JSON.parse(body);
      // The SDK would claim its own version of the API, which need not be the one that the caller speaks.
      const version = headers["anthropic-version"] ?? "2023-06-01";
      const anthropic_version = version === "2023-06-01" ? access.oldVersion : version;
      const request = { ...asked, anthropic_version, model: access.idOf(asked.model) };
      const route = path.replace(/\?.*/, "");
      const role = String(headers["x-whetstone-role"]);
      const own = role === "app" ? undefined : TOOL_STREAMING;
      const named = [headers["anthropic-beta"], custom["anthropic-beta"], own].join(",").split(/\s*,\s*/);
      const betas = named.filter((beta) => beta && !beta.startsWith("claude-code-"));
      let response = await post(route, request, role, own && refusesBetas ? [] : betas, signal);
      // Which betas a cloud takes differs by model and region, and the roles can do without any.
      if (own && response.status === 400 && /beta flag|anthropic.beta/i.test(await response.clone().text())) {
        refusesBetas = true;
        response = await post(route, request, role, [], signal);
      }
      return answerOf(response, access);
    },
    redact: (text) => keys.text(text),
    close: connections.close,
  };
}

/** A redirect would take the credentials elsewhere. The types of Node's `fetch` and of undici's differ only in name. */
function fetchThrough(dispatcher: Dispatcher, url: string, init: RequestInit): Promise<Response> {
  const options = { ...init, headers: [...new Headers(init.headers)], dispatcher, redirect: "manual" };
  return undiciFetch(url, options as Parameters<typeof undiciFetch>[1]) as unknown as Promise<Response>;
}

/** The SDK throws where the gateway wants the answer as it came. */
function asResponse(error: Error & { status?: number; headers?: Headers; error?: unknown }): Response {
  if (error.status) {
    const body = error.error === undefined ? error.message : JSON.stringify(error.error);
    return new Response(body, { status: error.status, headers: error.headers });
  }
  const causes = causesOf(error);
  const refused = causes.find((cause) => cause instanceof NoCredentials);
  // A token that cannot be renewed while the network is down must not end the night.
  if (refused && !causes.some(isPassing)) return Response.json({ message: refused.message }, { status: 401 });
  throw refused ?? causes.at(-1);
}

function causesOf(error: unknown): unknown[] {
  return error instanceof Error && error.cause ? [error, ...causesOf(error.cause)] : [error];
}

function isPassing(error: unknown): boolean {
  const { code, status, $metadata } = Object(error);
  return (status ?? $metadata?.httpStatusCode) >= 429 || PASSING_TROUBLE.test(`${code} ${messageOf(error)}`);
}

function answerOf(response: Response, { adaptStream }: CloudAccess): UpstreamResponse {
  const body = response.body ?? new Blob([]).stream();
  const isStream = response.ok && response.headers.get("content-type")?.includes("event-stream");
  return {
    statusCode: response.status,
    headers: Object.fromEntries(response.headers),
    body: isStream && adaptStream ? adaptStream(body) : body,
  };
}

/** Marks a failure to sign in, so that it is told from a failure of the model's service. */
export function signingIn<Result>(cloud: string, signIn: () => Promise<Result>): () => Promise<Result> {
  return () =>
    signIn().catch((cause) => {
      throw new NoCredentials(`signing in to ${cloud} failed: ${messageOf(cause)}`, { cause });
    });
}
