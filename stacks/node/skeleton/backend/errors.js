import { z } from "zod";

/** A refusal whose message the user is shown. */
export const refuse = (status, message) => Object.assign(new Error(message), { status, expose: true });

z.config({
  customError({ code, origin, input, expected, minimum, maximum, inclusive }) {
    if (input === undefined || input === "") return "Fill this in.";
    if (expected === "number" || expected === "int") return `Enter a ${expected === "int" ? "whole " : ""}number.`;
    if (!inclusive || !["string", "number"].includes(origin)) return undefined;
    const limit = code === "too_small" ? `at least ${minimum}` : `at most ${maximum}`;
    return origin === "string" ? `Use ${limit} characters.` : `Enter ${limit}.`;
  },
});

export const Text = z.string().trim().min(1).max(10_000);

/** An error as the client is told of it. */
export function refusal(error) {
  if (error instanceof z.ZodError) {
    const reasons = error.issues.map(({ path, message }) => [path.join("."), message]);
    const detail = reasons.map((reason) => reason.filter(Boolean).join(": ")).join(" ");
    return { status: 422, detail, fields: Object.fromEntries(reasons.toReversed()) };
  }
  if (error.expose) return { status: error.status, detail: error.message };
  console.error(error);
  return { status: 500, detail: "Something went wrong. Try again." };
}
