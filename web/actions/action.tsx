import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ActionResult, RunAction } from "../../src/domain/views/dashboard-actions.ts";
import { useSource } from "../data/source.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Problem } from "../parts/states.tsx";

interface ActionProps {
  label: string;
  title: string;
  submit: string;
  /** A dialog that is open stays open when this turns false, so that what was typed in it is not lost. */
  isOffered?: boolean;
  className?: string;
  /** `field` gives what was entered under a name. */
  action(field: (name: string) => string): RunAction;
  /** What to say afterwards. With none, the dialog closes. */
  done?(result: ActionResult): ReactNode;
  children: ReactNode;
}

/** A button that asks before it acts. A report has none. */
export function Action({ label, title, isOffered = true, className, ...form }: ActionProps): ReactNode {
  const { act } = useSource();
  const [isOpen, setOpen] = useState(false);
  if (!act) return null;
  return (
    <>
      {isOffered && (
        <button type="button" className={className} onClick={() => setOpen(true)}>
          {label}
        </button>
      )}
      {isOpen && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          <Form {...form} act={act} />
        </Dialog>
      )}
    </>
  );
}

type FormProps = Pick<ActionProps, "submit" | "action" | "done" | "children"> & {
  act(action: RunAction): Promise<ActionResult>;
};

function Form({ submit, action, done, act, children }: FormProps): ReactNode {
  const { mutate, data, error, isPending } = useMutation({ mutationFn: act });
  if (data && done) return <p role="status">{done(data)}</p>;
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (isPending) return;
        const [fields, dialog] = [new FormData(event.currentTarget), event.currentTarget.closest("dialog")];
        mutate(
          action((name) => String(fields.get(name) ?? "")),
          { onSuccess: () => done ?? dialog?.close() },
        );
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

export function Reason({ label, name = "reason" }: { label: string; name?: string }): ReactNode {
  return (
    <label>
      {label}
      <textarea name={name} rows={4} required />
    </label>
  );
}
