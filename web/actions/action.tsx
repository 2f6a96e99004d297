import { useMutationState, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ActionResult, RunAction } from "../../src/domain/views/dashboard-actions.ts";
import { useSource } from "../data/source.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Problem } from "../parts/states.tsx";
import { type Field, Form } from "./form.tsx";
import { Unseen, useRequest } from "./use-request.ts";

interface ActionProps {
  label: string;
  title: string;
  submit: string;
  /** A dialog that is open stays open when this turns false, so that what was typed in it is not lost. */
  isOffered?: boolean;
  className?: string;
  action(field: Field): RunAction;
  /** What to say afterwards. With none, the dialog closes. */
  done?: ReactNode;
  onDone?(result: ActionResult): void;
  children: ReactNode;
}

/** A button that asks before it acts. A report has none. */
export function Action(props: ActionProps): ReactNode {
  const { act } = useSource();
  return act && <Asking {...props} act={act} />;
}

function Asking({
  act,
  label,
  title,
  isOffered = true,
  className,
  ...form
}: ActionProps & { act(action: RunAction): Promise<ActionResult> }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const request = useRequest(label, act);
  const { isPending, error, answer, reset } = request;
  // A refusal is shown beside what was typed, also where the dialog was closed while it was on its way.
  const isShown = isOpen || error !== null;

  function onClose(): void {
    setOpen(false);
    if (!isPending) reset();
  }
  function onOpen(): void {
    if (!isPending) reset();
    setOpen(true);
  }
  return (
    <>
      {isOffered && (
        <button type="button" className={className} onClick={onOpen}>
          {label}
        </button>
      )}
      {(isShown || isPending) && (
        <Dialog title={title} isOpen={isShown} onClose={onClose}>
          {answer && form.done ? (
            <p role="status">{form.done}</p>
          ) : (
            <Form
              submit={form.submit}
              request={request}
              onSubmit={(field, element) => {
                setOpen(true);
                request.send(form.action(field), (result) => {
                  form.onDone?.(result);
                  if (!form.done) element.closest("dialog")?.close();
                });
              }}
            >
              {form.children}
            </Form>
          )}
        </Dialog>
      )}
    </>
  );
}

/** A button that acts at once. `failure` is the title over a refusal. */
export function Instant({
  action,
  failure,
  busy,
  className,
  onDone,
  children,
}: {
  action: RunAction;
  failure: string;
  busy: string;
  className?: string;
  onDone?(result: ActionResult): void;
  children: string;
}): ReactNode {
  const { act } = useSource();
  const { send, isPending, error, reset } = useRequest(
    failure,
    async (wanted: RunAction) => (await act?.(wanted)) ?? {},
  );
  if (!act) return null;
  return (
    <>
      <button type="button" className={className} aria-disabled={isPending} onClick={() => send(action, onDone)}>
        {isPending ? busy : children}
      </button>
      {error && (
        <Dialog title={failure} onClose={reset}>
          <Problem error={error} />
        </Dialog>
      )}
    </>
  );
}

/** The refusals of actions whose view the user had left by then. */
export function UnseenRefusals(): ReactNode {
  const cache = useQueryClient().getMutationCache();
  const refused = useMutationState({
    filters: { predicate: ({ state }) => state.error instanceof Unseen },
    select: (mutation) => mutation,
  });
  return refused.map(
    (mutation) =>
      mutation.state.error && (
        <Dialog key={mutation.mutationId} title="That did not work" onClose={() => cache.remove(mutation)}>
          <Problem error={mutation.state.error} />
        </Dialog>
      ),
  );
}
