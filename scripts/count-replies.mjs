// Preloaded by chaos.mjs: adds a byte to replies.log for each reply of the scripted model, without the journal's help.
import { subscribe } from "node:diagnostics_channel";
import { appendFileSync } from "node:fs";

subscribe("http.server.response.finish", ({ request }) => {
  if (request.headers["x-api-key"] === "scripted-model") appendFileSync("replies.log", ".");
});
