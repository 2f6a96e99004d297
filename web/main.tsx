import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { Dashboard, Report } from "./app.tsx";
import { embeddedReport } from "./data/report.ts";
import "./styles/all.css";

// The data is on this machine, so being offline must not hold anything up.
const client = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false, staleTime: Number.POSITIVE_INFINITY, gcTime: 10_000 },
    mutations: { networkMode: "always" },
  },
});
const report = embeddedReport();
const root = createRoot(document.getElementById("root") as HTMLElement);

// At once, so that a large report shows while the browser is still reading its pictures.
flushSync(() =>
  root.render(
    <QueryClientProvider client={client}>{report ? <Report report={report} /> : <Dashboard />}</QueryClientProvider>,
  ),
);
