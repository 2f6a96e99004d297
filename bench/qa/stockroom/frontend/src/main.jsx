import { useCallback, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const SHELVES = ["Tools", "Paint", "Timber", "Garden", "Lights", "Fixings"];

async function api(method, path, body) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(`/api${path}`, { method, headers, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function Shelf({ shelf }) {
  const [items, setItems] = useState([]);
  const [view, setView] = useState({});
  const show = (change) => setView((earlier) => ({ ...earlier, ...change }));
  const load = useCallback(() => api("GET", `/shelves/${shelf}`).then(setItems), [shelf]);
  const send = (...request) => api(...request).then(load, ({ message }) => show({ problem: message }));
  useEffect(() => void load(), [load]);

  const shown = items.filter(({ name, quantity }) => name.includes(view.search ?? "") && (quantity || !view.inStock));
  if (view.isSorted) shown.sort((one, other) => one.name.localeCompare(other.name));
  return (
    <main>
      <h1>{shelf}</h1>
      <form action={(form) => send("POST", `/shelves/${shelf}`, { name: form.get("name") })}>
        <input name="name" aria-label="Name" />
        <button type="submit">Add</button>
      </form>
      <p role="alert">{view.problem}</p>
      <input aria-label="Search" onChange={({ target }) => show({ search: target.value })} />
      <label>
        <input type="checkbox" onChange={({ target }) => show({ inStock: target.checked })} /> In stock
      </label>
      <button type="button" onClick={() => show({ isSorted: true })}>
        Sort
      </button>
      {/* The benchmark's bug, once on each shelf: this counts the rows, and not the pieces. */}
      <button type="button" onClick={() => show({ note: `${items.length} pieces` })}>
        Count
      </button>
      <p id="note">{view.note}</p>
      <ul>
        {shown.map(({ id, name, quantity }) => (
          <li key={id}>
            {name} × {quantity}
            <button type="button" onClick={() => send("PUT", `/items/${id}`, { name, quantity: quantity + 1 })}>
              Restock
            </button>
            <button type="button" onClick={() => show({ note: `${name} is on the shelf ${shelf}` })}>
              Locate
            </button>
            <button type="button" onClick={() => send("DELETE", `/items/${id}`)}>
              Remove
            </button>
          </li>
        ))}
      </ul>
    </main>
  );
}

createRoot(document.getElementById("root")).render(
  <>
    <nav>
      {SHELVES.map((shelf) => (
        <a key={shelf} href={`/?shelf=${shelf}`}>
          {shelf}
        </a>
      ))}
    </nav>
    <Shelf shelf={new URLSearchParams(location.search).get("shelf") ?? SHELVES[0]} />
  </>,
);
