import { expect, test } from "vitest";
import { lines, site, sweeper } from "../../../test/support/sweep-site.ts";

const { run } = sweeper();

const TEXT = "Every plan has unlimited projects and help by mail within a day.";

test("text that a phone squeezes, overlaps or cuts off, but not what is shortened, scrolled or layered by design", async () => {
  const pages = {
    "/squeezed": `<div style="display: flex"><aside style="flex: 0 0 300px">Menu</aside><p style="min-width: 0; overflow-wrap: anywhere">${TEXT}</p></div>`,
    "/overlaps": `<header style="position: relative">Quarterly revenue by region<b style="position: absolute; right: 140px">Signed in as Ann</b></header>`,
    "/cut": `<div style="overflow: hidden"><table style="width: 900px"><tr><td>${TEXT}<td>Monthly price</table></div>`,
    "/designed": `<p style="white-space: nowrap; overflow: hidden; text-overflow: ellipsis">${TEXT}${TEXT}</p>
      <div style="overflow-x: auto"><table style="width: 900px"><tr><td>${TEXT}<td>Yearly price</table></div>
      <h1 style="position: relative">Sale now on<small style="position: absolute; left: 0">Half price</small></h1>
      <span style="position: absolute; width: 1px; height: 1px; overflow: hidden">${TEXT}</span>
      <p style="position: fixed; top: 0; right: 0; width: 340px; background: white">We use cookies on this site</p>
      <style>@media (max-width: 600px) { nav { position: fixed; transform: translateX(-90%) } }</style><nav>Settings and more</nav>`,
  };
  const links = Object.keys(pages).map((path) => `<p><a href="${path}">${path}</a>`);
  const result = await run(site({ "/": links.join(""), ...pages }));
  expect(lines(result)).toEqual(
    ["/cut", "/overlaps", "/squeezed"].map((path) => `error overflow ${path} at 375 px: unreadable text`),
  );
  const detailOf = (path) => result.findings.find(({ target }) => target.startsWith(path)).detail;
  expect(detailOf("/squeezed")).toMatch(/squeezed .*"Every plan/);
  expect(detailOf("/overlaps")).toMatch(/overlaps .*"Signed in as Ann"/);
  expect(detailOf("/cut")).toMatch(/cut off.*"Monthly price"/);
});
