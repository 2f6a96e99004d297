const byId = (id) => document.getElementById(id);
const lines = JSON.parse(localStorage.invoice ?? "[]");
const money = (amount) => `$${amount.toFixed(2)}`;

function drawTotals() {
  const subtotal = lines.reduce((sum, line) => sum + Number(line.price), 0);
  const voucher = byId("voucher").checked ? 10 : 0;
  byId("subtotal").value = money(subtotal);
  byId("total").value = money(Math.max(0, (subtotal - voucher) * 1.2));
}

function drawLines() {
  localStorage.invoice = JSON.stringify(lines);
  const list = document.querySelector("ul");
  list.replaceChildren();
  lines.forEach((line, index) => {
    const row = list.appendChild(document.createElement("li"));
    row.textContent = `${line.item}: ${money(Number(line.price))} `;
    const remove = row.appendChild(document.createElement("button"));
    remove.append("Remove");
    remove.onclick = () => {
      lines.splice(index, 1);
      redraw();
    };
  });
}

function redraw() {
  drawLines();
  drawTotals();
}

byId("add").onsubmit = (event) => {
  event.preventDefault();
  lines.push(Object.fromEntries(new FormData(event.target)));
  event.target.reset();
  redraw();
};
byId("sort").onclick = () => {
  lines.sort((first, second) => first.price - second.price);
  drawLines();
};
byId("export").onclick = () => {
  const rows = lines.map(({ item, price }) => `"${item.replaceAll('"', '""')}",${price}`);
  const href = URL.createObjectURL(new Blob([["item,price", ...rows].join("\r\n")]));
  Object.assign(document.createElement("a"), { href, download: "invoice.csv" }).click();
};
byId("voucher").onchange = drawTotals;
redraw();
