import { useState } from "react";
import { Assistant } from "./lib/Assistant";
import { api, useApi } from "./lib/api";
import { Dialog } from "./lib/Dialog";
import { Field, Form } from "./lib/Form";
import { withNotice } from "./lib/notices";

export function Notes() {
  const { data: notes, error } = useApi<{ id: number; text: string }[]>("/notes");
  const [isAsking, setAsking] = useState(false);
  const remove = (id: number) =>
    withNotice(
      "Deleted.",
      () => api("DELETE", `/notes/${id}`),
      () => api("POST", `/notes/${id}/restore`),
    );
  return (
    <>
      <Form onSubmit={(values) => api("POST", "/notes", values)} resets>
        <Field name="text" label="Note" />
        <button type="submit">Add</button>
      </Form>
      {error && <p role="alert">{error.message}</p>}
      <ul>
        {notes?.map(({ id, text }) => (
          <li key={id}>
            {text}
            <button type="button" aria-label={`Delete ${text}`} onClick={() => remove(id)}>
              Delete
            </button>
          </li>
        ))}
      </ul>
      <button type="button" onClick={() => setAsking(true)}>
        Assistant
      </button>
      {isAsking && (
        <Dialog title="Assistant" onClose={() => setAsking(false)}>
          <Assistant />
        </Dialog>
      )}
    </>
  );
}
