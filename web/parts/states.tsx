import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

export function Empty({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Waiting({ children }: { children: string }): ReactNode {
  return (
    <p className="waiting" role="status">
      {children}…
    </p>
  );
}

/** Shows what stands between backticks as code. */
export function WithCode({ text }: { text: string }): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: the pieces have no other identity
  return text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 === 1 ? <code key={index}>{piece}</code> : piece));
}

export function Problem({ error }: { error: Error }): ReactNode {
  return (
    <p className="problem" role="alert">
      <WithCode text={error.message} />
    </p>
  );
}

export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Problem error={query.error} /> : <Waiting>Loading</Waiting>;
}
