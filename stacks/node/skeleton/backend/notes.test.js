import assert from "node:assert/strict";
import test from "node:test";
import { api } from "./testing.js";

test("a blank note is refused, and another is kept", async () => {
  assert.deepEqual((await api("POST", "/notes", { text: " " })).body.fields, { text: "Fill this in." });
  await api("POST", "/notes", { text: "Rye" });
  assert.deepEqual((await api("GET", "/notes")).body, [{ id: 1, text: "Rye" }]);
});
