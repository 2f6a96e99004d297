for (let page = 1, items = [0]; items.length > 0; page++) {
  items = await (await fetch(`/api/items?page=${page}`)).json();
  for (const { name, quantity } of items) {
    document.querySelector("ol").appendChild(document.createElement("li")).append(`${name}: ${quantity}`);
  }
}
