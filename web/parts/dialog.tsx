import { type ReactNode, useEffect, useId, useRef } from "react";

interface DialogProps {
  title: string;
  className?: string;
  /** One that is closed keeps what was typed in it. */
  isOpen?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** The browser's own modal, which keeps the focus inside and gives it back. */
export function Dialog({ title, className, isOpen = true, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    if (isOpen && !dialog.current?.open) dialog.current?.showModal();
  }, [isOpen]);
  return (
    <dialog ref={dialog} className={className} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
      <button type="button" className="close" onClick={() => dialog.current?.close()}>
        Close
      </button>
    </dialog>
  );
}
