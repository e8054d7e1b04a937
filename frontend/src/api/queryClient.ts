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

// `gcTime: 0` marks what must never be shown again, such as the draft that an editor was opened with. The library
// drops it on a timer, which a quick Back can beat.
const cache = queryClient.getQueryCache();
cache.subscribe(({ type, query }) => {
  if (type === "observerRemoved" && query.gcTime === 0 && !query.getObserversCount()) cache.remove(query);
});

/** Gives a change's result once the lists on screen that have these names show it. */
export async function listed<T>(change: Promise<T>, ...lists: string[]): Promise<T> {
  const result = await change;
  await Promise.all(lists.map((list) => queryClient.invalidateQueries({ queryKey: [list] })));
  return result;
}
