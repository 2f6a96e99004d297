import { expect, test, vi } from "vitest";
import { api } from "./api";

test("a refusal carries the server's reasons", async () => {
  vi.stubGlobal("fetch", async () => Response.json({ detail: "No.", fields: { a: "Too long." } }, { status: 422 }));
  await expect(api("POST", "/things")).rejects.toMatchObject({ message: "No.", fields: { a: "Too long." } });
});
