// A small project for each framework, with no manifest. In each, "Break" throws and "Count" works.

const json = (value) => JSON.stringify(value, null, 2);

export const CRASH = "planted crash";
const THROW = `throw new Error('${CRASH}')`;

const controls = (count = "n.textContent++") =>
  `<main><h1>Counter</h1><p id="n">0</p><button onclick="${count}">Count</button> <button onclick="${THROW}">Break</button></main>`;
const HEAD = `<meta charset="utf-8"><title>Counter</title><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">`;
export const page = (body = controls(), head = "") =>
  `<!doctype html><html lang="en"><head>${HEAD}${head}</head><body>${body}</body></html>`;

const REACT_COUNTER = `import { useState } from "react";
export default function Counter() {
  const [count, setCount] = useState(0);
  return <main><h1>Counter</h1><p>{count}</p><button onClick={() => setCount(count + 1)}>Count</button> <button onClick={() => { ${THROW}; }}>Break</button></main>;
}`;
const REACT_HEAD = `<title>Counter</title><link rel="icon" href="data:," />`;
const REACT = { react: "^19", "react-dom": "^19" };

/** A Vite front end whose controls appear only once it has had an answer from `address`. */
const viteCalling = (address, config = "{}") => ({
  "index.html": page('<div id="root"></div><script type="module" src="/main.ts"></script>'),
  "main.ts": `const answer: Response = await fetch(${address});
if ((await answer.json()).ok) document.querySelector("#root")!.innerHTML = ${json(controls())};`,
  "vite.config.js": `export default ${config};`,
});

export const PROJECTS = {
  "Vite with npm, a stray lock of bun's, a base path and an example of its settings": {
    ...viteCalling("import.meta.env.BASE_URL + import.meta.env.VITE_GREETING", '{ base: "/shop/" }'),
    "package.json": json({ type: "module", scripts: { build: "vite build" }, devDependencies: { vite: "^8" } }),
    "package-lock.json": json({ lockfileVersion: 3, packages: {} }),
    "bun.lockb": "",
    ".env.example": "VITE_GREETING=hello.json",
    "public/hello.json": json({ ok: true }),
  },
  "Next.js with npm": {
    "package.json": json({ scripts: { build: "next build" }, dependencies: { next: "^16", ...REACT } }),
    "app/layout.js": `export default ({ children }) => <html lang="en"><head>${REACT_HEAD}</head><body>{children}</body></html>;`,
    "app/page.js": `"use client";\n${REACT_COUNTER}`,
  },
  "Nuxt with npm": {
    "package.json": json({
      type: "module",
      scripts: { build: "nuxt build" },
      dependencies: { nuxt: "^3" },
    }),
    "nuxt.config.js": `export default { sourcemap: false, app: { head: { title: "Counter", htmlAttrs: { lang: "en" }, link: [{ rel: "icon", href: "data:," }] } } };`,
    "app.vue": `<script setup>const count = ref(0); const crash = () => setTimeout(() => { ${THROW}; });</script>
<template><main><h1>Counter</h1><p>{{ count }}</p><button @click="count++">Count</button> <button @click="crash">Break</button></main></template>`,
  },
  "SvelteKit with Yarn 4": {
    "package.json": json({
      type: "module",
      packageManager: "yarn@4.9.1",
      scripts: { build: "vite build" },
      devDependencies: { "@sveltejs/kit": "^2", "@sveltejs/vite-plugin-svelte": "^7", svelte: "^5", vite: "^8" },
    }),
    "svelte.config.js": "export default {};",
    "vite.config.js": 'import { sveltekit } from "@sveltejs/kit/vite";\nexport default { plugins: [sveltekit()] };',
    "src/app.html": page("<div>%sveltekit.body%</div>", "%sveltekit.head%"),
    "src/routes/+page.svelte": `<script>let count = $state(0);</script>
<main><h1>Counter</h1><p>{count}</p><button onclick={() => count++}>Count</button> <button onclick={() => { ${THROW}; }}>Break</button></main>`,
  },
  "Astro with npm": {
    "package.json": json({ type: "module", scripts: { build: "astro build" }, dependencies: { astro: "^5" } }),
    "src/pages/index.astro": page(),
  },
  "React Router with npm, as files with no server": {
    "package.json": json({
      type: "module",
      scripts: { build: "react-router build" },
      dependencies: { "react-router": "^7", "@react-router/node": "^7", isbot: "^5", ...REACT },
      devDependencies: { "@react-router/dev": "^7", vite: "^8" },
    }),
    "react-router.config.js": "export default { ssr: false };",
    "vite.config.js":
      'import { reactRouter } from "@react-router/dev/vite";\nexport default { plugins: [reactRouter()] };',
    "app/routes.js": 'export default [{ index: true, file: "counter.jsx" }];',
    "app/root.jsx": `import { Outlet, Scripts } from "react-router";
export const Layout = ({ children }) => <html lang="en"><head>${REACT_HEAD}</head><body>{children}<Scripts /></body></html>;
export default () => <Outlet />;`,
    "app/counter.jsx": REACT_COUNTER,
  },
  "a Node server in a workspace of Yarn 1, with a package to build first": {
    "package.json": json({ private: true, workspaces: ["apps/*", "packages/*"] }),
    "yarn.lock": "# yarn lockfile v1\n",
    "packages/page/package.json": json({ name: "page", version: "1.0.0", scripts: { build: "cp source.js index.js" } }),
    "packages/page/source.js": `module.exports = ${json(page())};`,
    "apps/site/package.json": json({
      name: "site",
      version: "1.0.0",
      scripts: { start: "node server.js" },
      dependencies: { page: "1.0.0", polka: "0.5.2" },
    }),
    "apps/site/server.js": `require("polka")().get("/", (_, response) => {
  response.setHeader("content-type", "text/html");
  response.end(require("page"));
}).listen(3000);`,
  },
  "Django with pip, migrations, static files and settings for production": {
    "requirements.txt": "Django>=5,<6\n",
    "manage.py": `import os, sys
from django.core.management import execute_from_command_line
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
execute_from_command_line(sys.argv)`,
    "shop/settings.py": `import os
SECRET_KEY = os.environ["DJANGO_SECRET_KEY"]
ALLOWED_HOSTS = ["shop.example"]
MIDDLEWARE = ["django.middleware.security.SecurityMiddleware", "django.middleware.common.CommonMiddleware"]
SECURE_SSL_REDIRECT = True
ROOT_URLCONF = "shop.urls"
INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.staticfiles"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
STATIC_URL = "/static/"
STATICFILES_DIRS = ["static"]`,
    "shop/urls.py": `from django.contrib.contenttypes.models import ContentType
from django.http import HttpResponse
from django.urls import path
urlpatterns = [path("", lambda request: ContentType.objects.count() and HttpResponse(open("page.html").read()))]`,
    "page.html": page(controls("count()"), '<script src="/static/count.js"></script>'),
    "static/count.js": "const count = () => n.textContent++;",
  },
  "Flask with uv and a factory in a package": {
    "pyproject.toml":
      '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["flask"]\n\n[tool.uv]\n',
    "shop/__init__.py": `from flask import Flask, render_template

def create_app():
    app = Flask(__name__)
    app.get("/")(lambda: render_template("page.html"))
    return app`,
    "shop/templates/page.html": page(),
  },
  "FastAPI with pip, beside Vite with pnpm, which proxies to a fixed port": {
    "backend/requirements.txt": "fastapi\n",
    "backend/app/main.py": 'from fastapi import FastAPI\napi = FastAPI()\napi.get("/api/hello")(lambda: {"ok": True})',
    ...under("frontend", {
      ...viteCalling('"/api/hello"', '{ server: { proxy: { "/api": "http://127.0.0.1:8123" } } }'),
      "package.json": json({ type: "module", devDependencies: { vite: "^8" } }),
      "pnpm-lock.yaml": "lockfileVersion: '9.0'\n",
    }),
  },
};

export function under(folder, files) {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
}
