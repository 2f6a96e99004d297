import type { ComponentProps, ReactNode } from "react";
import { useSource } from "../data/source.ts";

/** A link to one of `addressOf`'s addresses in this run. */
export function Link({ to, ...rest }: { to: string } & ComponentProps<"a">): ReactNode {
  return <a href={`#${useSource().base}${to}`} {...rest} />;
}

/** Goes to an address in this run, and leaves no step in the browser's history. */
export function useReplace(): (address: string) => void {
  const { base } = useSource();
  return (address) => location.replace(`#${base}${address}`);
}
