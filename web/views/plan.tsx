import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import type { EditedSpec } from "../../src/domain/spec/spec.ts";
import { counted } from "../../src/domain/util/text.ts";
import { addressOf } from "../../src/domain/views/routes.ts";
import type { Details } from "../../src/domain/views/types.ts";
import { useRequest } from "../actions/use-request.ts";
import { detailQuery, useSource } from "../data/source.ts";
import { Link } from "../parts/link.tsx";
import { Empty, Loaded, Problem } from "../parts/states.tsx";
import { FeatureEditor, newFeature, Prose, tidied, withTitle } from "./plan-fields.tsx";

const SECTIONS = {
  name: "Name",
  overview: "Overview",
  audience: "Who it is for",
  dataModel: "What is kept",
  design: "Design",
  ai: "AI features",
} as const;

type Draft = Details["plan"] & { isSaved?: boolean };

export function Plan(): ReactNode {
  const { run, act } = useSource();
  return (
    <div className="sheet narrow">
      {act && run.awaitsReview ? (
        <Editing />
      ) : (
        <Empty title="No spec is waiting to be edited here">
          <Link to={addressOf.document("spec")}>Read the spec.</Link>
        </Empty>
      )}
    </div>
  );
}

function Editing(): ReactNode {
  const options = detailQuery(useSource(), "plan", "spec", "draft");
  const client = useQueryClient();
  // The edits are kept with what was loaded, so that they outlast a look at another view.
  const query = useQuery({ ...options, gcTime: Number.POSITIVE_INFINITY });
  const keep = (draft: Draft): void => void client.setQueryData(options.queryKey, draft);
  return <Loaded query={query}>{(kept) => <Editor kept={kept} keep={keep} />}</Loaded>;
}

function Editor({ kept, keep }: { kept: Draft; keep(draft: Draft): void }): ReactNode {
  const { act, base, run } = useSource();
  const [draft, setDraft] = useState(kept);
  const { spec, stamp, isSaved } = draft;
  function update(next: Draft): void {
    setDraft(next);
    keep(next);
  }
  const edit = (change: Partial<EditedSpec>): void => update({ stamp, spec: { ...spec, ...change }, isSaved: false });

  const request = useRequest("The spec", async (builds: boolean) => {
    if (isSaved === false) {
      const saved = tidied(spec);
      const answer = await act?.({ do: "save-plan", spec: saved, stamp });
      update({ spec: saved, stamp: answer?.stamp ?? stamp, isSaved: true });
    }
    if (!builds) return;
    await act?.({ do: "resume" });
    location.assign(`#${base}${addressOf.overview()}`);
  });
  useEffect(() => {
    const warn = (event: Event): void => void (isSaved === false && event.preventDefault());
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isSaved]);

  const stories = spec.features.flatMap((feature) => feature.stories).length;
  return (
    <form
      className="fields plan"
      onSubmit={(event) => {
        event.preventDefault();
        request.send(event.nativeEvent.submitter?.dataset.builds !== undefined);
      }}
    >
      <h2>The spec</h2>
      <p className="quiet">
        Nothing is built yet, and {run.overview.spent} is spent. Each story becomes a criterion that the app must pass.
      </p>
      {Object.entries(SECTIONS).map(([name, label]) => (
        <Prose
          key={name}
          label={label}
          value={spec[name as keyof typeof SECTIONS] ?? ""}
          isRequired={name !== "ai"}
          onChange={(text) => edit({ [name]: text })}
        />
      ))}
      <Prose
        label="Decided for you, a line each"
        value={spec.assumptions.join("\n")}
        onChange={(text) => edit({ assumptions: text.split("\n") })}
      />
      <label className="tick">
        <input
          type="checkbox"
          checked={Boolean(spec.keepSmall)}
          onChange={({ target }) => edit({ keepSmall: target.checked })}
        />
        Build only this, and add nothing to it
      </label>
      {spec.features.map((feature, index) => (
        <FeatureEditor
          // biome-ignore lint/suspicious/noArrayIndexKey: its title is being edited
          key={index}
          number={index + 1}
          feature={feature}
          onChange={(changed) => edit({ features: withTitle(spec.features, index, changed) })}
          onRemove={spec.features.length > 1 ? () => edit({ features: spec.features.toSpliced(index, 1) }) : undefined}
        />
      ))}
      <button type="button" onClick={() => edit({ features: [...spec.features, newFeature()] })}>
        Add a feature
      </button>
      <div className="saving">
        {request.error && <Problem error={request.error} />}
        <div className="actions">
          <button type="submit" aria-disabled={request.isPending}>
            Save
          </button>
          <button type="submit" className="main" data-builds aria-disabled={request.isPending}>
            {request.isPending ? "Working…" : "Save and build"}
          </button>
          <span role="status" className="quiet">
            {counted(stories, "story", "stories")}
            {isSaved !== undefined && (isSaved ? ", saved" : ", not saved")}
          </span>
        </div>
      </div>
    </form>
  );
}
