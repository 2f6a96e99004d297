const form = document.querySelector("form");
let bookings = JSON.parse(localStorage.getItem("bookings") ?? "[]");

function problemWith({ band, from, until }) {
  if (band.trim() === "") return "Give the band's name.";
  if (until <= from) return "The end must be after the start.";
  const clash = bookings.find((other) => from < other.until && until > other.from);
  return clash && `${clash.band} has the room then.`;
}

function update(next) {
  bookings = next;
  localStorage.setItem("bookings", JSON.stringify(bookings));
  const rows = bookings.toSorted((first, second) => first.from.localeCompare(second.from)).map(rowOf);
  document.querySelector("ol").replaceChildren(...rows);
}

function rowOf(booking) {
  const [row, cancel] = [document.createElement("li"), document.createElement("button")];
  cancel.textContent = "Cancel";
  cancel.onclick = () => update(bookings.filter((each) => each !== booking));
  row.append(`${booking.from} to ${booking.until} ${booking.band} `, cancel);
  return row;
}

form.onsubmit = (event) => {
  event.preventDefault();
  const booking = Object.fromEntries(new FormData(form));
  const problem = problemWith(booking);
  document.querySelector("[role=alert]").textContent = problem ?? "";
  if (problem) return;
  update([...bookings, booking]);
  form.reset();
};
update(bookings);
