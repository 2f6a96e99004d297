import { describe, expect, test } from "vitest";
import { lines, site, sweeper } from "../../../test/support/sweep-site.ts";

const { run } = sweeper();

describe("changes that carry no text", () => {
  test("a slider on a card that springs back, but not a stored one or a filter", async () => {
    const lamps = (keep) => `<p><input type="range" aria-label="Price"></p><section>
      <div><h2>Hall</h2><input type="range" aria-label="Brightness" id="hall" oninput="${keep}"></div>
      <div><h2>Porch</h2></div></section><script>hall.value = localStorage.hall ?? 50</script>`;
    const forgetful = await run(site({ "/": lamps("") }));
    expect(lines(forgetful)).toEqual([`warning lost-on-reload /: slider "Brightness"`]);
    expect(forgetful.findings[0].detail).toContain(`On "Hall" it is now 51. Reload, and it is 50.`);
    expect(lines(await run(site({ "/": lamps("localStorage.hall = this.value") })))).toEqual([]);
  });

  test("a choice that is confirmed and not kept, but not one that is stored", async () => {
    const status = (keep) => `<select aria-label="Stage" onchange="out.textContent = 'Stage updated'; ${keep}">
      <option>Lead<option>Client</select><p role="status" id="out"></p>`;
    expect(lines(await run(site({ "/": status("") })))).toEqual([`warning lost-on-reload /: select "Stage"`]);
    expect(lines(await run(site({ "/": status("localStorage.stage = this.value") })))).toEqual([]);
  });

  test("an account that cannot sign in after its sign-up, but not one that can", async () => {
    const form = (name, code) => `<form onsubmit="event.preventDefault(); ${code}">
      <input type="email" aria-label="Email" required><input type="password" aria-label="Password" required><button>${name}</button></form>`;
    const app = (kept) =>
      site({
        "/": `${form("Sign in", "this.after(localStorage[this[0].value] === this[1].value ? 'Hello' : 'Invalid email or password', document.createElement('br'))")}<a href="/join">Join</a>`,
        "/join": form("Sign up", `localStorage[this[0].value] = ${kept}; this.replaceWith('Welcome')`),
      });
    expect(lines(await run(app("undefined")))).toEqual([`warning lost-on-reload /: button "Sign in"`]);
    expect(lines(await run(app("this[1].value")))).toEqual([]);
  });
});

test("turns a calendar whose month has no free day, to get at what lies behind the form", async () => {
  const result = await run(
    site({
      "/": `<form onsubmit="if (window.day) this.outerHTML = '<button>Receipt</button>'; return false">
        <input aria-label="Name" required><button type="button" aria-haspopup="dialog" onclick="days.hidden = false; first.disabled = true; day = 0">Date</button><button>Book</button></form>
        <div id="days" hidden><button aria-label="Go to next month" onclick="first.disabled = false">›</button>
        <button id="first" role="gridcell" disabled onclick="day = 1; days.hidden = true">1</button></div>`,
    }),
  );
  expect(lines(result)).toContain(`error dead-control /: button "Receipt"`);
});
