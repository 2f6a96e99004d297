import { useEffect, useState } from "react";
import { api } from "./api.js";

export function App() {
  const [notes, setNotes] = useState([]);
  const [problem, setProblem] = useState("");

  useEffect(() => {
    api("GET", "/notes").then(setNotes, (error) => setProblem(error.message));
  }, []);

  async function add(form) {
    try {
      const note = await api("POST", "/notes", { text: form.get("text") });
      setNotes((earlier) => [...earlier, note]);
      setProblem("");
    } catch (error) {
      setProblem(error.message);
    }
  }

  return (
    <main>
      <form action={add}>
        <input name="text" aria-label="Note" />
        <button type="submit">Add</button>
      </form>
      <p role="alert">{problem}</p>
      <ul>
        {notes.map(({ id, text }) => (
          <li key={id}>{text}</li>
        ))}
      </ul>
    </main>
  );
}
