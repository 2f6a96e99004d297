import type { ReactNode } from "react";
import { Problem } from "../parts/states.tsx";

/** Gives what was entered under a name. */
export type Field = (name: string) => string;

interface FormProps {
  submit: string;
  request: { isPending: boolean; error: Error | null };
  onSubmit(field: Field, form: HTMLFormElement): void;
  children: ReactNode;
}

export function Form({ submit, request: { isPending, error }, onSubmit, children }: FormProps): ReactNode {
  return (
    <form
      className="fields"
      onSubmit={(event) => {
        event.preventDefault();
        const fields = new FormData(event.currentTarget);
        onSubmit((name) => String(fields.get(name) ?? ""), event.currentTarget);
      }}
    >
      {children}
      {error && <Problem error={error} />}
      <button type="submit" className="main" aria-disabled={isPending}>
        {isPending ? "Working…" : submit}
      </button>
    </form>
  );
}

interface WordsProps {
  label: string;
  name?: string;
  given?: string | undefined;
  placeholder?: string;
}

export function Words({ label, name = "reason", given, placeholder }: WordsProps): ReactNode {
  return (
    <label>
      {label}
      <textarea name={name} rows={4} defaultValue={given} placeholder={placeholder} required />
    </label>
  );
}

export function Cap({ label = "Cap in dollars", given }: { label?: string; given: number }): ReactNode {
  return (
    <label>
      {label}
      <input name="budget" type="number" min={0.01} step="any" defaultValue={given} required />
    </label>
  );
}

export function Tick({ name, isOn, children }: { name: string; isOn?: boolean; children: string }): ReactNode {
  return (
    <label className="tick">
      <input name={name} type="checkbox" defaultChecked={isOn} />
      {children}
    </label>
  );
}

export const READ_FIRST = "Let me read and edit the spec before it is built";
