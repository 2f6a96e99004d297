import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

// From src/ and from dist/ alike.
const built = (name: string): string => readFileSync(new URL(`../../../dist/web/${name}`, import.meta.url), "utf8");

/** An edge with its bevel. */
const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="#263533" d="M0 0h16v16H0z"/><path fill="#8fa5a0" d="M2 4h8l3 5H2z"/><path fill="#fff" d="M2 9h11l2 3H2z"/></svg>',
)}`;

export interface Shell {
  /** Lets the app's own script run and no other, and lets nothing be loaded from elsewhere. */
  policy: string;
  /** `before` is there when the app starts. `after` loads while it is already on the screen. */
  page(data?: { before: string; after: string }): string;
}

/** The web app as one page. `origin` is where it may fetch from: its server, or nowhere. */
export function openShell(origin: "'self'" | "'none'"): Shell {
  // Either of these would end the script element early, or keep it from ending.
  const script = built("app.js").replace(/<(?=\/script|!--)/gi, "\\x3C");
  const style = built("app.css");
  const hash = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = [
    "default-src 'none'",
    `script-src ${hash(script)}`,
    `style-src ${hash(style)}`,
    `img-src data:${origin === "'self'" ? " 'self'" : ""}`,
    "font-src data:",
    `connect-src ${origin}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  // A browser's translation replaces the text that React holds on to, and live figures would then stand still.
  return {
    policy,
    page: ({ before, after } = { before: "", after: "" }) => `<!doctype html>
<html lang="en" translate="no">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Whetstone</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
</head>
<body>
<div id="root"></div>
<noscript>This page needs JavaScript. For plain text: whetstone report --out report.md</noscript>
${before}
<script>${script}</script>
${after}
</body>
</html>
`,
  };
}
