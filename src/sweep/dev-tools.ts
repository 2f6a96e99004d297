/** What frameworks lay over a page while it is developed. It is no part of the app, and may cover all of it. */
export const DEV_OVERLAYS = [
  "nextjs-portal, [data-nextjs-dev-overlay], #__next-build-watcher, vercel-live-feedback, gatsby-fast-refresh",
  "vite-error-overlay, vite-plugin-checker-error-overlay, astro-dev-toolbar, #svelte-inspector-host",
  "[id^=nuxt-devtools], nuxt-devtools-inspect-panel, nuxt-error-overlay, #__vue-devtools-container__",
  "#webpack-dev-server-client-overlay, #react-refresh-overlay, #react-scan-root, #stagewise-toolbar",
  ".tsqd-parent-container, .ReactQueryDevtools, .TanStackRouterDevtools, #tanstack_devtools, .react-router-dev-tools",
  "#djDebug, #djDebugRoot, #flDebug, .sf-toolbar, .phpdebugbar, .profiler-results",
].join(", ");

/** The overlays' own requests, and those of hot reloading. */
export const isDevRequest = (url: string): boolean =>
  /\/(__nextjs|_next\/(webpack-)?hmr|__vite_ping|__open-in-editor|__nuxt_devtools__|__webpack_hmr|__debug__\/|__reload__\/|_debug_toolbar\/|_wdt\/|_debugbar\/)/.test(
    url,
  );
