const composer = document.querySelector("form");

async function send(action, details = {}) {
  const response = await fetch(`/api/${action}`, { method: "POST", body: JSON.stringify(details) });
  const notices = await response.json();
  document.querySelector("ul").replaceChildren(...notices.toSorted((a, b) => b.pinned - a.pinned).map(cardOf));
}

function cardOf({ id, text, pinned }) {
  const card = document.querySelector("template").content.cloneNode(true);
  const [edit, pin, remove] = card.querySelectorAll("button");
  card.querySelector("span").textContent = text;
  pin.textContent = pinned ? "Unpin" : "Pin";
  edit.onclick = () => send("edit", { id, text: prompt("Notice", text) });
  pin.onclick = () => send("pin", { id });
  remove.onclick = () => send("delete", { id });
  return card;
}

composer.onsubmit = (event) => {
  event.preventDefault();
  send("post", { text: composer.elements.text.value });
  composer.reset();
};
send("list");
