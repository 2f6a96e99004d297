import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compare, updated } from "./baseline.ts";

const finding = (kind, target, seen = "Nothing happens.", more = {}) => ({
  kind,
  severity: "error",
  target,
  detail: `Open /. ${seen}`,
  ...more,
});
const crash = (target, message, more) => finding("crash", target, `Uncaught ${message}`, more);
const request = (target, line, status = 500) =>
  finding("failed-request", `${target} (${line})`, `${line} answers ${status}.`);
const isKnown = (before, now) => compare({ findings: [now] }, [before]).known.length === 1;
const SAVE = `/: button "Save"`;

describe("a finding is known", () => {
  test.each([
    [
      "in another bundle, under another minified name",
      crash(SAVE, "TypeError: e.map is not a function (/assets/index-BxQk_aLm.js:40)"),
      crash(SAVE, "TypeError: Kt.map is not a function (/assets/index-c81fQ0Zp.js:7)"),
    ],
    [
      "on another port, at another time",
      crash(SAVE, "Error: http://127.0.0.1:4012/api failed at 2027-01-02T09:20:24.101Z"),
      crash(SAVE, "Error: http://localhost:39871/api failed at 2027-03-11T17:02:00.950Z"),
    ],
    [
      "on another record",
      finding("dead-control", `/notes/3f2b8c1e-9a4d-4e6f-b1c2-abcdefabcdef?tab=a: button "Share (3)"`),
      finding("dead-control", `/notes/17: button "Share (12)"`),
    ],
    [
      "on another day",
      finding("dead-control", `/: button "Book Monday 4 Jan"`),
      finding("dead-control", `/: button "Book Friday 19 March"`),
    ],
    [
      "when another control sends the request",
      request(SAVE, "GET /api/users/7?t=1798"),
      request(`/team: link "Ann"`, "GET /api/users/c9x2k81mzq?t=1802"),
    ],
    [
      "when a missing file has another digest",
      request("/", "GET /assets/chart-DqWeRtYu.js", 404),
      request("/", "GET /assets/chart-a1-Zx_9k.js", 404),
    ],
    [
      "when another link leads to the crash",
      crash(`/: link "Shop"`, "Error: no cart", { alsoAt: ["/shop"] }),
      crash(`/about: link "Buy"`, "Error: no cart", { alsoAt: ["/shop"] }),
    ],
    [
      "when other data sticks out",
      finding("overflow", `/list at 375 px: <td> "Ann"`),
      finding("overflow", `/list at 375 px: <p> "Bob"`),
    ],
  ])("%s", (_, before, now) => expect(isKnown(before, now)).toBe(true));

  test("whatever the record's number and the line", () => {
    const at = ([id, line]) => crash(`/orders/${id}: button "Pay"`, `Error: order ${id} is gone (/app.js:${line})`);
    const sighting = fc.tuple(fc.oneof(fc.nat(), fc.uuid()), fc.nat());
    fc.assert(
      fc.property(sighting, sighting, (one, other) => isKnown(at(one), at(other))),
      { seed: 1 },
    );
  });
});

describe("a finding is new", () => {
  const reading = (name) => `TypeError: Cannot read properties of undefined (reading '${name}') (/app.js:1)`;
  test.each([
    ["with another message", crash(SAVE, reading("total")), crash(SAVE, reading("items"))],
    ["with another short property", crash(SAVE, reading("id")), crash(SAVE, reading("x"))],
    [
      "with the same message at another control",
      crash(SAVE, reading("total")),
      crash(`/: button "Print"`, reading("total")),
    ],
    [
      "on another page",
      finding("dead-control", `/notes: button "Share"`),
      finding("dead-control", `/files: button "Share"`),
    ],
    ["on another hash route", finding("stub", `/#/notes: button "Share"`), finding("stub", `/#/files: button "Share"`)],
    [
      "on a further page",
      finding("dead-control", SAVE),
      finding("dead-control", SAVE, "", { alsoAt: [`/files: button "Save"`] }),
    ],
    ["with another status", request(SAVE, "GET /api/users", 404), request(SAVE, "GET /api/users", 500)],
    ["for another file", request("/", "GET /js/user-settings.js", 404), request("/", "GET /js/user-profiles.js", 404)],
    ["when it has become an error", finding("stub", SAVE, "", { severity: "warning" }), finding("stub", SAVE)],
  ])("%s", (_, before, now) => expect(isKnown(before, now)).toBe(false));
});

test("an update keeps old entries as they are, and drops one only after a complete sweep", () => {
  const [stays, mended, fresh] = [crash(SAVE, "Error: 1 left"), finding("stub", SAVE), finding("dead-control", SAVE)];
  const findings = [fresh, crash(SAVE, "Error: 2 left")];
  expect(updated([stays, mended], { findings, complete: true })).toEqual([stays, fresh]);
  expect(updated([stays, mended], { findings, complete: false })).toEqual([stays, mended, fresh]);
});
