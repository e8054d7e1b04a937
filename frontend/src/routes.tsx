import { createBrowserRouter } from "react-router";

export const router = createBrowserRouter([
  {
    path: "/flows/:flowId",
    lazy: async () => ({ Component: (await import("./editor/EditorPage")).default }),
  },
]);
