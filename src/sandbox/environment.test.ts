import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../test/support/world.ts";
import { allowedEnvironment, packageSources } from "./environment.ts";

test("pnpm, Yarn and uv go to the registries of npm and pip, or to their own, and never with a login", () => {
  const HOME = temporaryFolder();
  writeFiles(HOME, {
    ".npmrc": "registry=https://me:secret@npm.example/",
    ".config/pip/pip.conf": "[global]\nindex-url = https://pip.example/simple",
  });
  const user = { HOME, PIP_CONFIG_FILE: `${HOME}/.config/pip/pip.conf` };
  expect(allowedEnvironment(user)).toMatchObject({
    pnpm_config_registry: "https://npm.example/",
    YARN_NPM_REGISTRY_SERVER: "https://npm.example",
    UV_DEFAULT_INDEX: "https://pip.example/simple",
  });
  writeFiles(HOME, {
    ".yarnrc.yml": 'npmRegistryServer: "https://yarn.example"',
    ".config/uv/uv.toml": '[[index]]\nurl = "https://me:secret@uv.example/simple"\ndefault = true',
  });
  expect(allowedEnvironment(user)).toMatchObject({
    YARN_NPM_REGISTRY_SERVER: "https://yarn.example",
    UV_DEFAULT_INDEX: "https://uv.example/simple",
  });
  expect(packageSources(user).mirrors).toContain("https://yarn.example");
});
