import type { Control } from "./injected/controls.ts";

/** One use of a control. */
export interface Interaction {
  control: Control;
  /** The address at which it was found, as `addressIn` gives it. */
  url: string;
  /** Set if its fields are filled in first: the text that free fields get. */
  marker?: string;
  /** Also picks one from each row of chips, for a form that was refused without. */
  picks?: boolean;
}

/** The moves that lead from the app's first page to somewhere. */
export type Trail = readonly Interaction[];

/** An address without the app's own origin, so that it holds for every instance of the app. */
export function addressIn(home: string, url: string): string {
  return URL.canParse(url) && new URL(url).origin === new URL(home).origin ? pathOf(url) : url;
}

/** The inverse of `addressIn`. */
export function urlOf(address: string, home = "http://app"): URL {
  return new URL(address.startsWith("/") ? new URL(home).origin + address : address);
}

/** An address as a person would give it within the app. */
export function pathOf(address: string): string {
  const { pathname, search, hash } = urlOf(address);
  return pathname + search + hash;
}

export function targetOf({ url, control }: Interaction): string {
  return `${pathOf(url)}: ${nameOf(control)}`;
}

function nameOf({ name, kind }: Control): string {
  const noun = kind === "area" ? "clickable area" : kind;
  return name ? `${noun} "${name}"` : `unnamed ${noun}`;
}

function instruction({ control, marker, picks }: Interaction): string {
  if (control.kind === "field") return `type "${marker}" into the ${nameOf(control)} and press Enter`;
  if (control.kind === "select") return `choose another option in the ${nameOf(control)}`;
  if (control.kind === "canvas") return `drag across the ${nameOf(control)}`;
  if (control.kind === "slider") return `move the ${nameOf(control)} one step`;
  if (marker)
    return `fill in the form (text: "${marker}")${picks ? ", pick one of each set of options" : ""} and click the ${nameOf(control)}`;
  return `${control.submits ? "leave the form as it is and " : ""}click the ${nameOf(control)}`;
}

/** A sentence that tells a person how to get where the trail ends. */
export function directions(start: string, trail: Trail): string {
  return `${[`Open ${pathOf(trail[0]?.url ?? start)}`, ...trail.map(instruction)].join(", then ")}.`;
}
