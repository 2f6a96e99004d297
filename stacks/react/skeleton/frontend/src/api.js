/** Calls the server, and throws its reason if it refuses. */
export async function api(method, path, body) {
  const response = await fetch(`/api${path}`, {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  const answer = await response.json().catch(() => undefined);
  if (response.ok) return answer;
  throw new Error(typeof answer?.detail === "string" ? answer.detail : `The server answered ${response.status}.`);
}
