import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Toaster } from "sonner";
import { Link, Route, Switch } from "wouter";
import { queries } from "./lib/api";
import { Notes } from "./Notes";

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <main>
      <Switch>
        <Route path="/" component={Notes} />
        <Route>
          There is no such page. <Link href="/">Go to the start</Link>
        </Route>
      </Switch>
    </main>
    <Toaster toastOptions={{ unstyled: true, className: "notice" }} duration={8000} expand />
  </QueryClientProvider>,
);
