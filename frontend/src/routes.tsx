import type { ComponentType } from "react";
import { createBrowserRouter, type RouteObject } from "react-router";
import { CrashPage, NotFoundPage } from "./shell/ErrorPages";
import { Frame } from "./shell/Frame";
import { RequireFlows, RequireInbox, RequireLogin, RequireViewer } from "./shell/guards";
import { Loading } from "./ui/Loading";

/** A page's script is fetched when the page is first opened. */
function page(path: string, load: () => Promise<ComponentType>): RouteObject {
  // As a function: the router drops the error of a lazy property, and shows an empty page.
  return { path, lazy: async () => ({ Component: await load() }) };
}

export const router = createBrowserRouter([
  {
    Component: Frame,
    ErrorBoundary: CrashPage,
    HydrateFallback: Loading,
    children: [
      page("/login", async () => (await import("./auth/LoginPages")).LoginPage),
      page("/setup/:token", async () => (await import("./auth/LoginPages")).SetupPage),
      page("/invite", async () => (await import("./account/InvitePage")).InvitePage),
      {
        Component: RequireLogin,
        children: [
          {
            Component: RequireFlows,
            children: [
              page("/", async () => (await import("./home/HomePage")).HomePage),
              page("/runs", async () => (await import("./run/list/RunsPage")).RunsPage),
              page(
                "/connections",
                async () => (await import("./connections/ConnectionsPage")).ConnectionsPage,
              ),
              page("/secrets", async () => (await import("./secrets/SecretsPage")).SecretsPage),
            ],
          },
          {
            Component: RequireViewer,
            children: [
              page("/flows/:flowId", async () => (await import("./editor/EditorPage")).EditorPage),
              page("/flows/:flowId/runs", async () => (await import("./run/list/RunsPage")).FlowRunsPage),
              page(
                "/flows/:flowId/triggers",
                async () => (await import("./triggers/TriggersPage")).TriggersPage,
              ),
              page("/runs/:runId", async () => (await import("./run/RunPage")).RunPage),
            ],
          },
          {
            Component: RequireInbox,
            children: [page("/inbox", async () => (await import("./inbox/InboxPage")).InboxPage)],
          },
          page("/forms", async () => (await import("./forms/FormsPage")).FormsPage),
          page("/forms/:formId", async () => (await import("./forms/FormPage")).FormPage),
          page("/forms/:formId/runs/:runId", async () => (await import("./forms/FormRunPage")).FormRunPage),
          page("/account", async () => (await import("./account/AccountPage")).AccountPage),
          { path: "*", Component: NotFoundPage },
        ],
      },
    ],
  },
]);
