import type { Dialog, Download, Page, Request } from "playwright-core";
import { originFor } from "./engine/origins.ts";
import { isInjected } from "./interceptions.ts";

export interface PageRequest {
  method: string;
  url: string;
  /** Playwright's resource type, such as `document` or `fetch`. */
  type: string;
  /** It went to the app, and not to another site. */
  own: boolean;
  isNavigation: boolean;
  /** Set where a check failed or answered it. */
  isInjected?: boolean;
  /** Absent if no answer came. */
  status?: number;
}

export interface DialogAnswer {
  accept?: boolean | undefined;
  value?: string | undefined;
}

export interface SeenDialog {
  type: string;
  message: string;
  accepted: boolean;
  /** It would have been accepted, were the app not read-only. */
  withheld: boolean;
}

/** What a page does that does not show in it. */
export interface PageListener {
  onException(error: Error): void;
  onConsole?(type: string, text: string): void;
  /** `loadsPage` is for a new document in the tab itself. `ended` settles when the request does, however it went. */
  onRequest?(request: PageRequest, progress: { loadsPage: boolean; ended: Promise<void> }): void;
  onResponse(request: PageRequest & { status: number }): void;
  /** `cancelled` is the page's own doing, or a guard's. `blocked` is a write that a read-only app was spared. */
  onFailure(request: PageRequest, failure: { kind: "cancelled" | "blocked" | "failed"; reason: string }): void;
  /** Asked for each confirm and prompt. */
  answerFor(defaultValue: string): DialogAnswer;
  onDialog(dialog: SeenDialog): void;
  onDownload(download: Download): void;
}

/** Tells the listener what happens on a page from now on, and answers its dialogs. A read-only app's are declined. */
export function watchPage(
  page: Page,
  { origins, readOnly = false }: { origins: readonly URL[]; readOnly?: boolean | undefined },
  listener: PageListener,
): void {
  const endings = new WeakMap<Request, () => void>();
  const describe = (request: Request): PageRequest => ({
    method: request.method(),
    url: request.url(),
    type: request.resourceType(),
    own: originFor(new URL(request.url()), origins) !== undefined,
    isNavigation: request.isNavigationRequest(),
    ...(isInjected(request) && { isInjected: true }),
  });

  function answer(dialog: Dialog): Promise<void> {
    const type = dialog.type();
    // The browser words its own warning of unsaved work, and it is always accepted.
    const message = type === "beforeunload" ? "leave" : dialog.message();
    const asks = type === "confirm" || type === "prompt";
    const { accept = true, value = dialog.defaultValue() } = asks ? listener.answerFor(dialog.defaultValue()) : {};
    const withheld = asks && accept && readOnly;
    const accepted = accept && !withheld;
    listener.onDialog({ type, message, accepted, withheld });
    return accepted ? dialog.accept(value) : dialog.dismiss();
  }

  page.on("pageerror", (error) => listener.onException(error));
  page.on("console", (message) => listener.onConsole?.(message.type(), message.text()));
  page.on("request", (request) =>
    listener.onRequest?.(describe(request), {
      loadsPage: request.isNavigationRequest() && request.frame() === page.mainFrame(),
      ended: new Promise((end) => endings.set(request, end)),
    }),
  );
  page.on("response", (response) =>
    listener.onResponse({ ...describe(response.request()), status: response.status() }),
  );
  page.on("requestfinished", (request) => endings.get(request)?.());
  page.on("requestfailed", (request) => {
    endings.get(request)?.();
    const reason = request.failure()?.errorText ?? "";
    const kind = reason.includes("ABORTED") ? "cancelled" : reason.includes("BLOCKED_BY_CLIENT") ? "blocked" : "failed";
    listener.onFailure(describe(request), { kind, reason });
  });
  page.on("dialog", (dialog) => answer(dialog).catch(() => {}));
  page.on("download", (download) => listener.onDownload(download));
}
