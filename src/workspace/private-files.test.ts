import { expect, test } from "vitest";
import { hasPrivateName, holdsCredential } from "./private-files.ts";

test("files of credentials and data are told from code and samples by their names", () => {
  const secret = [
    ".env.test",
    "api/prod.env",
    ".envrc",
    "certs/dev.PEM",
    "secrets.local.yaml",
    ".aws/config",
    "app.db",
  ];
  const plain = [".env.example", "src/secrets.ts", "environment.js", "keys.js", "migrations/3.sql", "src/log.py"];
  expect([...secret, ...plain].filter(hasPrivateName)).toEqual(secret);
});

test.each([
  ["local.settings.json", '{ "Values": { "dbPassword": "Sun4FlowerQz" } }', true],
  ["run.sh", "export MAPS_KEY=4f9a2c7e1b8d", true],
  ["todo.txt", "staging is at postgres://app:Sun4FlowerQz@db.example.com/app", true],
  ["client.js", `const key = "ghp_${"a1".repeat(18)}";`, true],
  ["compose.yaml", "url: postgres://app:Sun4FlowerQz@db:5432/app\nPOSTGRES_PASSWORD: password123", false],
  ["deploy.sh", "TOKEN=$GITHUB_TOKEN_2", false],
  ["fr.json", '{ "forgotPassword": "Mot-de-passe oublié", "key": "title-of-page-2" }', false],
  ["package-lock.json", '{ "registry-auth-token": "5.0.2-beta1" }', false],
  ["login.test.js", 'signIn({ password: "Sun4FlowerQz" })', false],
])("whether %s holds a credential", (path, text, holds) => {
  expect(holdsCredential(path, text)).toBe(holds);
});
