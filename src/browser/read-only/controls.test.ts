import { expect, test } from "vitest";
import { sharedBrowser, startApp } from "../../../test/support/browser.ts";
import { readControlSigns } from "../injected/control-signs.ts";
import { whyLeftAlone } from "./controls.ts";

const shared = sharedBrowser();
const link = (inside, attributes = "") => `<a data-it href="/r?id=3" ${attributes}>${inside}</a>`;
const button = (inside, attributes = "") => `<button data-it ${attributes}>${inside}</button>`;
const row = (inside) => `<ul><li>Milk ${inside}</ul>`;
const SVG = `<svg width=16 height=16><path d="M0 0h9"/></svg>`;

/** Those of the snippets whose control is left alone. */
async function leftOf(snippets) {
  const app = await startApp(snippets.map((html) => `<div>${html}</div>`).join(""));
  const context = await shared.browser.openContext(app);
  const page = await context.newPage();
  await page.goto(app.url);
  const signs = await page.evaluate(`[...document.querySelectorAll("[data-it]")].map(${readControlSigns})`);
  await Promise.all([context.close(), app.stop()]);
  expect(signs).toHaveLength(snippets.length);
  return snippets.filter((_, index) => whyLeftAlone(signs[index], app.url));
}

test("a control is left alone for its name, icon, markup or form, in the common languages", async () => {
  const names = `Delete|Yes, delete it|Click here to remove this record|Move to trash|Sign out|Log off|Archive|Approve
    |Mark as read|Add to cart|Eintrag löschen|Supprimer|Se déconnecter|Eliminar|Cerrar sesión|Excluir|Remover|Rimuovi
    |Verwijderen|Usuń|Sil|Удалить|删除|退出登录|削除する|삭제|حذف|हटाएं|Xóa|ลบ|🗑️|❌|×|Cancel`.split(/\s*\|/);
  const snippets = [
    ...names.map((name) => link(name)),
    ...["Save", "Add", "Post", "Like"].map((name) => button(name)),
    link(`<i class="fa fa-trash-alt"></i>`),
    link(`<svg class="lucide lucide-trash-2"></svg>`),
    link(`<svg><use href="#icon-delete"/></svg>`),
    link(`<svg><title>Remove</title></svg>`),
    link(`<img src="/bin.png">`),
    link(`<img src="/a.png" alt="Delete">`),
    link(`<span class="material-icons">delete_forever</span>`),
    link(SVG, `title="Delete"`),
    link(SVG, `aria-label="Delete Milk"`),
    link("Weg damit", `class="btn-delete"`),
    link("Go", `data-method="delete"`),
    button("Go", `onclick="deleteItem(3)"`),
    button("Go", `hx-get="/items/3/delete"`),
    row(button(SVG)),
    button("×"),
    `<p class=note>Milk ${button(SVG)}</p><p class=note>Tea</p>`,
    row(`<a data-it href="/a/milk">Archive</a>`),
    `<form action="/r"><input type=hidden name=action value=delete>${button("Go")}</form>`,
    `<form action="/r"><select><option>Pick<option>Delete</select>${button("Go")}</form>`,
    `<form action="/r"><input data-it aria-label=Name><input type=submit value=Remove></form>`,
    `<div role=dialog>This removes the note. Are you sure? ${button("OK")}</div>`,
    `<a href="/r?id=3" title="Delete"><b data-it>Now</b></a>`,
  ];
  expect(await leftOf(snippets)).toEqual(snippets);
});

test("folders, articles, forms to look at and controls of the view are used", async () => {
  const to = (href, inside) => `<a data-it href="${href}">${inside}</a>`;
  const snippets = [
    to("/folders/4", "Deleted items"),
    to("/deleted", `<i class="fa fa-trash"></i> Deleted items`),
    to("/trash", "🗑️ Trash"),
    `<ul><li>${to("/archive", "Archive")} 12</ul>`,
    to("/articles/7", "How to remove stains"),
    to("/blog/remove-wine-stains", "Remove wine stains"),
    to("/a/7", "如何删除污渍"),
    to("/f/2", "已删除"),
    to("/f/2", "Éléments supprimés"),
    to("/items/new", "Add item"),
    to("/items/3/edit", "Edit"),
    to("/orders/1042", "Order 1042"),
    to("/users/3", "Mark Twain"),
    to("/films/4", "Star Wars"),
    to("/reset-password", "Reset password"),
    row(to("/p/3", `<img src="/shoe.png" width=200 height=200>`)),
    row(button(`<i class="fa fa-eye"></i>`, `title="View"`)),
    ...["Clear filters", "Toggle theme", "Next", "Search", "Show deleted"].map((name) => button(name)),
    button("Archive", "role=tab"),
    button("Details", `class="block overflow-x-auto disabled:opacity-50" onclick="this.classList.remove('a')"`),
    `<div role=dialog>Delete it? ${button("Cancel")}</div>`,
    `<div role=dialog>Hello ${button("×")}</div>`,
    `<form action="/search"><input data-it name=q aria-label=Find><button>Go</button></form>`,
  ];
  expect(await leftOf(snippets)).toEqual([]);
});
