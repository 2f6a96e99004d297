import type { ReactNode } from "react";
import type { EditedSpec } from "../../src/domain/spec/spec.ts";

type Feature = EditedSpec["features"][number];
type Story = Feature["stories"][number];

const KINDS: Record<Story["kind"], string> = {
  checked: "Proved by an action",
  content: "Simply there on load",
  judged: "Judged by its looks",
};

const newStory = (): Story => ({ text: "", kind: "checked", keepsData: false });
export const newFeature = (): Feature => ({ title: "", description: "", stories: [newStory()] });

/** The features with one changed. Those that need it follow its new title. */
export function withTitle(features: Feature[], index: number, changed: Feature): Feature[] {
  const renamed = (title: string): string => (title === features[index]?.title ? changed.title : title);
  return features.map((each, at) => (at === index ? changed : { ...each, needs: each.needs?.map(renamed) }));
}

export const tidied = (spec: EditedSpec): EditedSpec => ({
  ...spec,
  ai: spec.ai?.trim() || undefined,
  assumptions: spec.assumptions.filter((line) => line.trim()),
});

interface ProseProps {
  label: string;
  value: string;
  isRequired?: boolean;
  isLabelHidden?: boolean;
  onChange(text: string): void;
}

export function Prose({ label, value, isRequired, isLabelHidden, onChange }: ProseProps): ReactNode {
  const isBlank = isRequired && !value.trim();
  return (
    <label>
      <span className={isLabelHidden ? "unseen" : undefined}>{label}</span>
      <textarea
        ref={(field) => field?.setCustomValidity(isBlank ? "This needs some words." : "")}
        rows={Math.min(12, Math.ceil(value.length / 80) || 1)}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}

interface FeatureProps {
  number: number;
  feature: Feature;
  onChange(feature: Feature): void;
  onRemove: (() => void) | undefined;
}

export function FeatureEditor({ number, feature, onChange, onRemove }: FeatureProps): ReactNode {
  const { title, description, stories } = feature;
  const edit = (change: Partial<Feature>): void => onChange({ ...feature, ...change });
  return (
    <fieldset className="fields">
      <legend>Feature {number}</legend>
      <Prose label="Title" value={title} isRequired onChange={(text) => edit({ title: text })} />
      <Prose label="Description" value={description} onChange={(text) => edit({ description: text })} />
      {stories.map((story, index) => (
        <StoryEditor
          // biome-ignore lint/suspicious/noArrayIndexKey: its text is being edited
          key={index}
          id={`F${number}.${index + 1}`}
          story={story}
          onChange={(changed) => edit({ stories: stories.with(index, changed) })}
          onRemove={stories.length > 1 ? () => edit({ stories: stories.toSpliced(index, 1) }) : undefined}
        />
      ))}
      <div className="actions">
        <button type="button" onClick={() => edit({ stories: [...stories, newStory()] })}>
          Add a story
        </button>
        {onRemove && (
          <button type="button" onClick={onRemove}>
            Remove feature {number}
          </button>
        )}
      </div>
    </fieldset>
  );
}

interface StoryProps {
  id: string;
  story: Story;
  onChange(story: Story): void;
  onRemove: (() => void) | undefined;
}

function StoryEditor({ id, story, onChange, onRemove }: StoryProps): ReactNode {
  // The planner's promises were about the words as they stood. The run reads new ones from the new words.
  const reword = (text: string): void => onChange({ ...story, text, promises: undefined });
  const unstored = story.promises?.filter((promised) => !promised.startsWith("stored"));
  return (
    <div className="story">
      <span className="id">{id}</span>
      <Prose label={`Story ${id}`} value={story.text} isRequired isLabelHidden onChange={reword} />
      <div className="actions">
        <select
          aria-label={`How ${id} is tested`}
          value={story.kind}
          onChange={({ target }) => onChange({ ...story, kind: target.value as Story["kind"] })}
        >
          {Object.entries(KINDS).map(([kind, words]) => (
            <option key={kind} value={kind}>
              {words}
            </option>
          ))}
        </select>
        <label className="tick">
          <input
            type="checkbox"
            checked={story.keepsData}
            onChange={({ target }) => onChange({ ...story, keepsData: target.checked, promises: unstored })}
          />
          Outlasts a restart
        </label>
        {onRemove && (
          <button type="button" className="more" onClick={onRemove}>
            Remove {id}
          </button>
        )}
      </div>
    </div>
  );
}
