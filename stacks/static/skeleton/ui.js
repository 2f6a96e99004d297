const create = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const button = (label, onclick) => create("button", { type: "button", onclick }, label);
const notices = document.body.appendChild(create("div", { className: "notices", role: "status" }));

/** Shows the page that the address names: `#/notes/7` calls `pages.notes("7")`, and any other calls `pages.home()`. */
export function route(pages) {
  const show = () => {
    const [name, ...rest] = location.hash.slice(2).split("/");
    (Object.hasOwn(pages, name) ? pages[name] : pages.home)(...rest);
  };
  addEventListener("hashchange", show);
  show();
}

/** Once the fields meet their attributes, such as `required`, calls `submit`. It may return `{ field: "Why not." }`. */
export function handleForm(form, submit) {
  form.noValidate = true;
  form.onsubmit = async (event) => {
    event.preventDefault();
    for (const old of form.querySelectorAll(".problem")) old.remove();
    const fields = [...form.elements].filter((field) => field.willValidate);
    const own = form.checkValidity() ? await submit(Object.fromEntries(new FormData(form))) : undefined;
    const isSent = own === undefined && fields.every((field) => field.validity.valid);
    for (const field of fields.toReversed()) {
      const why = own ? own[field.name] : field.validationMessage;
      field.ariaInvalid = String(Boolean(why));
      if (!why) continue;
      (field.closest("label") ?? field).after(create("p", { className: "problem", role: "alert" }, why));
      field.focus();
    }
    if (isSent) form.reset();
  };
}

export function notify(text, undo) {
  const notice = notices.appendChild(create("p", {}, text));
  if (undo) notice.append(button("Undo", () => [notice.remove(), undo()]));
  setTimeout(() => notice.remove(), 8000);
}

/** Opens a modal, which Escape closes too. Returns the `<dialog>`. */
export function openDialog(title, ...content) {
  const dialog = create("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, create("h2", {}, title));
  dialog.append(
    ...content,
    button("Close", () => dialog.close()),
  );
  document.body.appendChild(dialog).showModal();
  return dialog;
}
