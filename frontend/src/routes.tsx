import { createBrowserRouter } from "react-router";
import { LoginPage } from "./auth/LoginPage";
import { RequireLogin } from "./auth/RequireLogin";
import { SetupPage } from "./auth/SetupPage";
import { HomePage } from "./home/HomePage";
import { RunsPage } from "./run/list/RunsPage";
import { RunPage } from "./run/RunPage";
import { CrashPage, NotFoundPage } from "./shell/ErrorPages";
import { RequireFlows } from "./shell/RequireFlows";
import { Loading } from "./ui/Loading";

export const router = createBrowserRouter([
  {
    ErrorBoundary: CrashPage,
    HydrateFallback: Loading,
    children: [
      { path: "/login", Component: LoginPage },
      { path: "/setup/:token", Component: SetupPage },
      {
        Component: RequireLogin,
        children: [
          { Component: RequireFlows, children: [{ path: "/", Component: HomePage }] },
          { path: "/inbox", lazy: async () => ({ Component: (await import("./inbox/InboxPage")).default }) },
          {
            path: "/flows/:flowId",
            lazy: async () => ({ Component: (await import("./editor/EditorPage")).default }),
          },
          { path: "/flows/:flowId/runs", Component: RunsPage },
          { path: "/runs/:runId", Component: RunPage },
          {
            path: "/connections",
            lazy: async () => ({ Component: (await import("./settings/ConnectionsPage")).default }),
          },
          {
            path: "/secrets",
            lazy: async () => ({ Component: (await import("./settings/SecretsPage")).default }),
          },
          { path: "*", Component: NotFoundPage },
        ],
      },
    ],
  },
]);
