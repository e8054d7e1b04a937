import { QueryClient } from "@tanstack/react-query";
import { ApiError } from "./client";

function mayPass(error: Error): boolean {
  return error instanceof ApiError && (error.status === 0 || error.status >= 500);
}

// The server is often on this machine, where it answers even though the browser is "offline".
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: (failures, error) => failures < 2 && mayPass(error) },
    mutations: { networkMode: "always" },
  },
});
