import { toast } from "sonner";

/** Does something outside a form, and says that it was done or why not. With `undo`, the notice offers that. */
export async function withNotice(done: string, action: () => unknown, undo?: () => unknown): Promise<void> {
  try {
    await action();
    toast(done, { action: undo && { label: "Undo", onClick: () => withNotice("Undone.", undo) } });
  } catch (error) {
    toast.error((error as Error).message);
  }
}
