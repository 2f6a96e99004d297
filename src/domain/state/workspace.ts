import type { Event, EventOf } from "./events.ts";

/** What the workspace held before a round was put in its place. `whetstone restore` brings it back. */
export interface SetAside {
  checkpoint: string;
  at: number;
  /** The round that the workspace held then, apart from any edits; 0 before the first. */
  round: number;
  /** The files that were replaced or removed. An earlier release did not record them. */
  files?: string[];
  /** Set while it is work that this builder has yet to merge. */
  builder?: number;
}

/** What the journal says of the folder that the run shares with its user. */
export interface WorkspaceState {
  /** By the run itself. Unknown until the run first says so, and an earlier release never did. */
  isBeingWritten?: boolean;
  /** When it last stopped, on the machine's own clock. */
  writtenUntil?: number;
  userData: EventOf<"user-data-found">["paths"];
  setAside: Map<string, SetAside>;
}

export function untouchedWorkspace(): WorkspaceState {
  return { userData: [], setAside: new Map() };
}

/** `round` is the one that the workspace held before the event. */
export function applyToWorkspace(state: WorkspaceState, event: Event, round: number): void {
  switch (event.type) {
    case "writing-started":
      state.isBeingWritten = true;
      break;
    case "writing-stopped":
      state.isBeingWritten = false;
      state.writtenUntil = event.time;
      break;
    case "left":
      state.isBeingWritten &&= false;
      break;
    case "user-data-found":
      state.userData = event.paths;
      break;
    case "set-aside": {
      const { checkpoint, at, files, builder } = event;
      // The same files may be set aside twice, and lose more on one occasion than on the other.
      const earlier = state.setAside.get(checkpoint)?.files ?? [];
      state.setAside.set(checkpoint, { checkpoint, at, round, builder, files: [...new Set([...earlier, ...files])] });
      break;
    }
    case "merged":
      for (const [id, { builder }] of state.setAside) if (builder === event.builder) state.setAside.delete(id);
      break;
    case "restored":
      // The builder may now start afresh, so its next merge says nothing about this work.
      for (const each of state.setAside.values()) each.builder = undefined;
      if (!state.setAside.has(event.replaced))
        state.setAside.set(event.replaced, { checkpoint: event.replaced, at: event.at, round });
      break;
  }
}

/** All that was set aside, less the occasions on which no file was replaced or removed. */
export function workSetAside({ setAside }: WorkspaceState): SetAside[] {
  return [...setAside.values()].filter(({ files }) => files?.length !== 0);
}
