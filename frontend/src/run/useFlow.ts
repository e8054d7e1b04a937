import { useQuery } from "@tanstack/react-query";
import { getFlow } from "../api/flows";

/** Forgotten once unused, since the editor may change the flow at any time. */
export function useFlow(id: string) {
  return useQuery({ queryKey: ["flows", id], queryFn: () => getFlow(id), gcTime: 0 });
}
