import type { ReactNode } from "react";
import type { BuildChoices } from "../../src/domain/views/dashboard-actions.ts";
import { Cap, Form, READ_FIRST, Tick, Words } from "../actions/form.tsx";
import { useRequest } from "../actions/use-request.ts";
import { goToRun, startBuild, useBuildChoices } from "../data/server.ts";
import { Loaded } from "../parts/states.tsx";

const HINTS: Record<string, string> = {
  "react-fastapi": "React, FastAPI and SQLite",
  "react-fastapi-postgres": "React, FastAPI and PostgreSQL",
  "react-node": "React, Express and SQLite",
  static: "a page with no server",
  none: "an empty folder",
  continuous: "one generator builds it all",
  sprints: "a few features at a time",
  features: "one feature at a time",
  parallel: "several builders at once",
  solo: "no spec and no QA",
};

export function NewBuild(): ReactNode {
  return (
    <>
      <div className="masthead on-stone">
        <h1>New build</h1>
      </div>
      <div className="sheet narrow">
        <Loaded query={useBuildChoices()}>{(choices) => <BuildForm {...choices} />}</Loaded>
      </div>
    </>
  );
}

function BuildForm({ stacks, modes, budget, cwd }: BuildChoices): ReactNode {
  const request = useRequest("New build", startBuild);
  return (
    <Form
      submit="Start the build"
      request={request}
      onSubmit={(field) =>
        request.send(
          {
            brief: field("brief"),
            dir: field("dir"),
            stack: field("stack"),
            mode: field("mode"),
            budget: Number(field("budget")),
            reviewPlan: field("review") !== "",
          },
          goToRun,
        )
      }
    >
      <Words label="What to build" name="brief" placeholder="A shift planner for a bakery" />
      <div>
        <label>
          Folder
          <input name="dir" aria-describedby="about-folder" autoCapitalize="off" spellCheck={false} />
        </label>
        <small id="about-folder">
          A new one for the app, or a repository to change on a branch. With none, a new one is made in{" "}
          <code>{cwd}</code>.
        </small>
      </div>
      <Choice label="Stack" name="stack" of={stacks} />
      <Choice label="Mode" name="mode" of={modes} />
      <Cap given={budget} />
      <Tick name="review" isOn>
        {READ_FIRST}
      </Tick>
      <p className="quiet">It runs in the background, also after the dashboard is closed.</p>
    </Form>
  );
}

function Choice({ label, name, of: names }: { label: string; name: string; of: string[] }): ReactNode {
  return (
    <label>
      {label}
      <select name={name}>
        {names.map((each) => (
          <option key={each} value={each}>
            {Object.hasOwn(HINTS, each) ? `${each}: ${HINTS[each]}` : each}
          </option>
        ))}
      </select>
    </label>
  );
}
