import { skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useRun, useSource } from "../data/source.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Problem } from "../parts/states.tsx";
import { roundWord } from "../words.ts";
import { Action } from "./action.tsx";

/** Starts a copy of a round's app, and then links to it. */
export function OpenApp({ round, label }: { round: number; label: string }): ReactNode {
  const { run, base, act } = useSource();
  const client = useQueryClient();
  const queryKey = [base, "app", round];
  const { data: url } = useQuery<string>({ queryKey, queryFn: skipToken, gcTime: Number.POSITIVE_INFINITY });
  const { mutate, isPending, error, reset } = useMutation({
    mutationFn: async (wanted: "open" | "close") => act?.({ do: wanted, round }),
    onSuccess: (result) => client.setQueryData(queryKey, result?.url ?? ""),
  });
  if (!act || run.isTestOnly) return null;
  return (
    <>
      {url && (
        <a className="button main" href={url} target="_blank" rel="noreferrer">
          Go to {roundWord(run)} {round}'s app
        </a>
      )}
      <button type="button" aria-disabled={isPending} onClick={() => isPending || mutate(url ? "close" : "open")}>
        {url ? "Close the app" : isPending ? "Installing and starting…" : label}
      </button>
      {error && (
        <Dialog title="The app did not open" onClose={reset}>
          <Problem error={error} />
        </Dialog>
      )}
    </>
  );
}

export function Restore({ round }: { round: number }): ReactNode {
  const run = useRun();
  const { outcome, dir, run: id } = run.overview.summary;
  const name = `${roundWord(run)} ${round}`;
  return (
    <Action
      label="Restore"
      title={`Put ${name} in the workspace?`}
      submit={`Restore ${name}`}
      isOffered={outcome !== "running" && !run.isTestOnly && run.roundInWorkspace !== round}
      action={() => ({ do: "restore", round })}
      done={({ replaced = "" }) => (
        <>
          The workspace now holds {name}. To bring back what it held:{" "}
          <code>
            whetstone restore {replaced.slice(0, 10)} {id}
          </code>
        </>
      )}
    >
      <p>
        This replaces the app in <code>{dir}</code>. What is there now is kept, and the app's data is left alone.
      </p>
    </Action>
  );
}
