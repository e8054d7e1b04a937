import { useQuery } from "@tanstack/react-query";
import { useOutbox } from "./outbox/outbox";
import { asksQuery } from "./queries";

/** How many questions the person has yet to answer, in all or in one run and its children. */
export function useOpenCount(run?: string): number {
  const count = useQuery(asksQuery({ status: "open", run, limit: 1 })).data?.count ?? 0;
  const unsent = useOutbox((state) => state.unsent.length);
  return Math.max(0, count - unsent);
}
