import fc from "fast-check";
import { expect, test } from "vitest";
import { addressChanges } from "./addresses.ts";

const HOME = "http://app.test/";
const changes = (path, home = HOME) => addressChanges(new URL(path, home).href, home);
const list = (text) => text.trim().split(/\s+/);

test("an address that gives an order changes something", () => {
  const orders = list(`/delete/3 /items/3/delete /items/3/destroy.json /deleteitem.php?id=3 /DeleteUser.aspx /del/3
    /item_del.php /api/removeItem /x?action=delete&id=3 /?op=del /?delete=3 /index.php?r=item/delete /?_method=PUT
    /?do=archive /?add-to-cart=7 /cart/add/7 /logout /users/sign_out /wp-login.php?action=logout /todos/3/toggle
    /todos/3/complete /orders/9/cancel /posts/3/like /mail/3/archive /users/3/reset-password /posts/delete-all-drafts
    /blog/delete-old-drafts /delete-all-my-data /eintrag/l%C3%B6schen /supprimer?id=1 /eliminar/2 /удалить/1 /删除/1 /%64elete/1 /#/items/3/delete
    /pixel.gif?action=delete /files/3/delete/a.png /graphql?query=mutation{x} /?q=node/3/delete /?page=delete_user`);
  expect(orders.filter((path) => !changes(path))).toEqual([]);
});

test("an address of a place, an article, a form or a file does not", () => {
  const places = list(`/ /deleted /deleted-items /mail/trash /archive /archive/2024/05 /archive?page=2 /items/new
    /items/3/edit /items/add /posts/3 /orders/9 /articles/how-to-remove-stains /blog/remove-wine-stains /removals
    /search?q=delete /items?status=deleted /items?show_deleted=1 /login?next=/items/3/delete /reset-password /users/mark
    /icons/delete.svg /assets/remove-dialog.js /hotels/playa-del-carmen /settings /address /presets /todos?done=true
    /items?sort=votes /?action=view&id=3 /products/stain-remover /help#delete /%E0%A4%A`);
  expect(places.filter((path) => changes(path))).toEqual([]);
});

test("the address that the user gave is theirs, and what lies under it is judged", () => {
  const home = "http://app.test/purge/?mode=reset";
  expect(["", "report", "delete"].map((path) => changes(path, home))).toEqual([false, false, true]);
});

test("any address is judged without an error, and none that ends in an order is let through", () => {
  fc.assert(
    fc.property(fc.webPath(), fc.string(), (path, query) => {
      expect(addressChanges(`http://app.test${path}/delete?${query}`, HOME)).toBe(true);
    }),
    { seed: 12 },
  );
});
