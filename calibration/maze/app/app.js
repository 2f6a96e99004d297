const LEVEL = ["#######", "#..c..#", "#.##c.#", "#....E#", "#######"];
const SHADES = { "#": "black", ".": "white", c: "gold", E: "green" };
const WAYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LETTERS = { a: "ArrowLeft", d: "ArrowRight", w: "ArrowUp", s: "ArrowDown" };
const board = document.querySelector("canvas").getContext("2d");
const game = {};

function square(x, y, shade) {
  board.fillStyle = shade;
  board.fillRect(x * 40, y * 40, 40, 40);
}

function render() {
  game.tiles.forEach((row, y) => {
    for (const [x, tile] of row.entries()) square(x, y, SHADES[tile]);
  });
  square(game.x, game.y, "blue");
  document.getElementById("coins").value = game.coins;
  document.getElementById("moves").value = game.moves;
  document.querySelector("strong").textContent = game.won ? "You are out!" : "";
}

function begin() {
  game.tiles = LEVEL.map((row) => [...row]);
  Object.assign(game, { x: 1, y: 1, coins: 0, moves: 0, won: false });
  render();
}

function walk([right, down]) {
  const tile = game.tiles[game.y + down][game.x + right];
  if (tile === "#") return;
  game.moves += 1;
  game.x += right;
  game.y += down;
  game.won = tile === "E";
  if (tile === "c") {
    game.coins += 1;
    game.tiles[game.y][game.x] = ".";
  }
}

addEventListener("keydown", (event) => {
  const way = WAYS[LETTERS[event.key.toLowerCase()] ?? event.key];
  if (!way || game.won) return;
  event.preventDefault();
  walk(way);
  render();
});
document.querySelector("button").onclick = begin;
begin();
