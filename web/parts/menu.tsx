import type { ReactNode } from "react";
import type { Listed } from "../../src/domain/views/types.ts";
import { spelledOut } from "../words.ts";
import { Link } from "./link.tsx";

export function Menu({
  of: files,
  chosen,
  to,
  titleOf = spelledOut,
}: {
  of: Listed[];
  chosen?: string;
  to(name: string): string;
  titleOf?(name: string): string;
}): ReactNode {
  return (
    <ul className="menu">
      {files.map(({ name }) => (
        <li key={name}>
          <Link to={to(name)} aria-current={name === chosen || undefined}>
            {titleOf(name)}
          </Link>
        </li>
      ))}
    </ul>
  );
}
