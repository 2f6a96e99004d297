import { describe, expect, test } from "vitest";
import { lines, site, sweeper } from "../../test/support/sweep-site.ts";
import { AppFailure } from "../domain/util/errors.ts";

const { run } = sweeper();

describe("sweep", () => {
  test("sends no write to a read-only app, and lists what needed one", async () => {
    const source = site(
      {
        "/": `<button onclick="fetch('/like', { method: 'POST' }).catch(() => null.ok)">Cheer</button>
          <form method="post" action="/notes"><input aria-label="Note" required><button>Go</button></form><button>Broken</button>`,
      },
      { readOnly: true },
    );
    const result = await run(source);
    expect(source.app.requests.filter((request) => !request.startsWith("GET"))).toEqual([]);
    expect(lines(result)).toEqual([`error dead-control /: button "Broken"`]);
    expect(result.unverified.toSorted()).toEqual([
      expect.stringMatching(/"Cheer".*blocked \(POST .*\/like\)/),
      expect.stringMatching(/"Go".*blocked \(POST .*\/notes\)/),
    ]);
    expect(source.app.server.listening).toBe(false);
  });

  test("signs up, with a choice that only a script asks for, to get at what lies behind", async () => {
    const result = await run(
      site({
        "/": `<form onsubmit="if (window.team) this.outerHTML = '<button>Archive</button>'; else this.after('Pick a team'); return false"><input aria-label="Name">
          <p>${`<button type="button" onclick="team = this.className = 'selected'">Team</button>`.repeat(3)}</p>
          <input type="email" aria-label="Email" required><input type="password" aria-label="Password" minlength="8" required>
          <label><input type="checkbox" required> I agree</label><button>Sign up</button></form>`,
      }),
    );
    expect(lines(result)).toEqual([`error dead-control /: button "Archive"`]);
  });

  test("uses the sign-in that a demo prints, and goes back to a link that had turned it away", async () => {
    const link = `<a href="/admin">Admin</a>`;
    const result = await run(
      site({
        "/": `${link}<p>Try ann@example.org / letmein</p>
          <form onsubmit="if (this[0].value + this[1].value === 'ann@example.orgletmein') document.cookie = 'in=1'; return false">
          <input type="email" aria-label="Email"><input type="password" aria-label="Password"><button>Sign in</button></form>`,
        "/admin": ({ headers }, response) =>
          headers.cookie
            ? response.writeHead(200, { "content-type": "text/html" }).end("<button>Ban</button>")
            : response.writeHead(302, { location: "/" }).end(),
      }),
    );
    expect(lines(result)).toEqual([`error dead-control /admin: button "Ban"`]);
  });

  test("ends on time when the page spins forever, and says that it did not finish", async () => {
    const source = site({ "/": `<button onclick="for (;;);">Spin</button>` });
    const result = await run(source, { maxSeconds: 2 });
    expect(result).toMatchObject({ complete: false, unverified: [expect.stringContaining("stopped after 2 s")] });
    expect(source.app.server.listening).toBe(false);
  });

  test("stops the app when it is aborted", async () => {
    const controller = new AbortController();
    const source = site({ "/": () => controller.abort(new Error("Stopped")) });
    await expect(run(source, { signal: controller.signal })).rejects.toThrow("Stopped");
    expect(source.app.server.listening).toBe(false);
  });

  test("an app that does not answer is a failure, not a clean result", async () => {
    const source = site({ "/": (_, response) => response.destroy() });
    await expect(run(source)).rejects.toThrow(AppFailure);
    expect(source.app.server.listening).toBe(false);
  });
});
