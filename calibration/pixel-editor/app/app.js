const [SIDE, CELL] = [16, 20];
const [canvas, tool, colour, undo, clear] = ["canvas", "#tool", "#colour", "#undo", "#clear"].map((selector) =>
  document.querySelector(selector),
);
const pen = canvas.getContext("2d");
const blank = () => Array.from({ length: SIDE }, () => Array(SIDE).fill("white"));
const earlier = [];
let cells = JSON.parse(localStorage.getItem("picture")) ?? blank();
let start;

function paint() {
  for (const [y, row] of cells.entries()) {
    for (const [x, shade] of row.entries()) {
      pen.fillStyle = shade;
      pen.fillRect(x * CELL, y * CELL, CELL, CELL);
    }
  }
}

function show(picture) {
  cells = picture;
  localStorage.setItem("picture", JSON.stringify(cells));
  paint();
}

const cellAt = (event) =>
  [event.offsetX, event.offsetY].map((offset) => Math.min(SIDE - 1, Math.max(0, Math.floor(offset / CELL))));
const between = (from, to) => Array.from({ length: Math.abs(to - from) + 1 }, (_, step) => Math.min(from, to) + step);

function stroke([x, y], [toX, toY]) {
  const steps = Math.max(Math.abs(toX - x), Math.abs(toY - y), 1);
  for (const step of between(0, steps)) {
    cells[Math.round(y + ((toY - y) * step) / steps)][Math.round(x + ((toX - x) * step) / steps)] = colour.value;
  }
}

function rectangle([left, top], [right, bottom]) {
  for (const y of between(top, bottom)) for (const x of between(left, right)) cells[y][x] = colour.value;
}

function flood(x, y, old) {
  if (cells[y]?.[x] !== old || old === colour.value) return;
  cells[y][x] = colour.value;
  for (const step of [-1, 1]) {
    flood(x + step, y, old);
    flood(x, y + step, old);
  }
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  earlier.push(structuredClone(cells));
  start = cellAt(event);
  if (tool.value === "Bucket") flood(...start, cells[start[1]][start[0]]);
};
canvas.onpointermove = (event) => {
  if (!start || tool.value !== "Pencil") return;
  stroke(start, cellAt(event));
  start = cellAt(event);
  paint();
};
canvas.onpointerup = (event) => {
  if (start && tool.value === "Pencil") stroke(start, cellAt(event));
  if (start && tool.value === "Rectangle") rectangle(start, cellAt(event));
  start = undefined;
  show(cells);
};
undo.onclick = () => show(earlier.pop() ?? cells);
clear.onclick = () => {
  earlier.push(cells);
  show(blank());
};
paint();
