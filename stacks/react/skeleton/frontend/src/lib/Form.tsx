import { type ComponentProps, createContext, type ReactNode, use, useEffect, useId, useRef, useState } from "react";
import type { Refusal } from "./api";

const Problems = createContext<Record<string, string> | undefined>(undefined);

interface FormProps {
  onSubmit(values: Record<string, FormDataEntryValue>): unknown;
  resets?: boolean;
  children: ReactNode;
}

/** Submits once at a time. If `onSubmit` throws, it keeps what was typed and shows each reason at its field. */
export function Form({ onSubmit, resets, children }: FormProps) {
  const ref = useRef<HTMLFormElement>(null);
  const [refusal, setRefusal] = useState<Refusal>();
  const [unplaced, setUnplaced] = useState("");
  const [isBusy, setBusy] = useState(false);

  useEffect(() => {
    const wrong = ref.current?.querySelector<HTMLElement>("[aria-invalid=true]");
    wrong?.focus();
    setUnplaced(refusal && !wrong ? refusal.message : "");
  }, [refusal]);

  async function submit(form: HTMLFormElement) {
    setBusy(true);
    setRefusal(undefined);
    try {
      await onSubmit(Object.fromEntries(new FormData(form)));
      if (resets) form.reset();
    } catch (error) {
      setRefusal(error as Refusal);
    }
    setBusy(false);
  }

  return (
    <form
      ref={ref}
      noValidate
      aria-busy={isBusy}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBusy) submit(event.currentTarget);
      }}
    >
      <Problems value={refusal?.fields}>{children}</Problems>
      {unplaced && <p role="alert">{unplaced}</p>}
    </form>
  );
}

type Tag = "input" | "select" | "textarea";
type FieldProps<As extends Tag> = { as?: As; name: string; label: string } & ComponentProps<As>;

export function Field<As extends Tag = "input">({ as, label, ...props }: FieldProps<As>) {
  const id = useId();
  const problem = use(Problems)?.[props.name];
  const Control = (as ?? "input") as "input";
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <Control id={id} aria-invalid={!!problem} aria-describedby={problem && `${id}-why`} {...(props as object)} />
      {problem && (
        <p id={`${id}-why`} role="alert">
          {problem}
        </p>
      )}
    </div>
  );
}
