import { describe, expect, test } from "vitest";
import { lines, site, sweeper } from "../../../test/support/sweep-site.ts";

const { run } = sweeper();

/** Removes the node that it made, as React does. */
const button = (label, attributes = "", then = "") => `<button ${attributes}>${label}</button><script>
  const button = document.querySelector("button"), label = button.firstChild;
  button.onclick = () => {
    ${then}
    if (button.disabled) return;
    button.removeChild(label);
    button.append("Sent");
    button.disabled = true;
  };
</script>`;

describe("a translated page", () => {
  test("a warning for bare text, and none for wrapped, guarded or untranslated text", async () => {
    const guard = `<script>const remove = Node.prototype.removeChild;
      Node.prototype.removeChild = function (node) { return node.parentNode === this ? remove.call(this, node) : node }</script>`;
    const pages = {
      "/bare": button("Send"),
      "/wrapped": button("<span>Send</span>"),
      "/guarded": guard + button("Send"),
      "/part": button("Send", `translate="no"`),
      "/whole": `<html translate="no">${button("Send")}`,
    };
    const links = Object.keys(pages).map((path) => `<a href="${path}">${path}</a> `);
    const result = await run(site({ "/": links.join(""), ...pages }));
    expect(lines(result)).toEqual([`warning crash /bare: button "Send" (page translated)`]);
    expect(result.findings[0].detail).toMatch(/when the browser has translated the page.*removeChild/);
    expect(result).toMatchObject({ complete: true, unverified: [] });
  });

  test("the trial writes nothing, and a crash that needs no translator stays an error", async () => {
    const source = site({
      "/": `<a href="/writes">A</a> <a href="/throws">B</a>`,
      "/writes": button("Send", "", "fetch('/send', { method: 'POST' });"),
      "/throws": button("Pay", "", "label.remove();"),
      "/send": (_, response) => response.end(),
    });
    expect(lines(await run(source))).toEqual([
      `error crash /throws: button "Pay"`,
      `warning crash /writes: button "Send" (page translated)`,
    ]);
    expect(source.app.requests.filter((request) => request.startsWith("POST"))).toHaveLength(1);
  });
});
