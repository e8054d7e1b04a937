import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { getScope } from "../../api/flows";
import type { Name } from "../../api/types";
import { useEditor, useSaveState } from "../state/editor";

const LATE_ORIGINS = ["secret", "loop", "input"];

function rank(name: Name): number {
  return isColumn(name) ? -2 : LATE_ORIGINS.indexOf(name.origin);
}

/** The names that a node can read, the item's columns first, then earlier steps; with `inside`, those of a loop's own body. */
export function useScope(node: string, inside = false): Name[] {
  const { flowId, store, canEdit } = useEditor();
  const { revision, attachments } = useSaveState((state) => state.saved);
  const scope = useQuery({
    // Keyed by the revision, so it follows the edits at the pace of saving rather than of typing.
    queryKey: ["scope", flowId, node, inside, revision, attachments],
    queryFn: () => getScope(flowId, { document: store.state.getState().flow, node, inside }),
    select: ({ names }) => names.toSorted((a, b) => rank(a) - rank(b)),
    placeholderData: keepPreviousData,
    gcTime: 0,
    enabled: canEdit,
  });
  return scope.data ?? [];
}

export function isColumn(name: Name): boolean {
  return name.origin === "item" && /[.[]/.test(name.expression);
}
