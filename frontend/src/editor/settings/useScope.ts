import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { getScope } from "../../api/trials";
import type { Name } from "../../api/types";
import { useRunning } from "../running/store";
import { useEditor, useEditorState, useSaveState } from "../state/editor";

const LATE_ORIGINS = ["secret", "loop", "input"];

function rank(name: Name): number {
  return isColumn(name) ? -2 : LATE_ORIGINS.indexOf(name.origin);
}

/**
 * What to ask the server about a node and the chosen item, and a query key that changes when the answer may.
 * The key holds the revision, so it follows the edits at the pace of saving rather than of typing.
 */
export function useScopeRequest(node: string) {
  const { flowId, store } = useEditor();
  const { revision, attachments } = useSaveState((state) => state.saved);
  const item = useEditorState(({ watched }) => watched?.item);
  const inputs = useRunning((running) => running.inputs);
  const news = useRunning(({ resultsKey, trials }) =>
    [resultsKey, trials?.latest?.id, trials?.latest?.status].join(),
  );
  return {
    flowId,
    key: [flowId, node, item, inputs, revision, attachments, news],
    ask: () => ({ document: store.state.getState().flow, node, item, inputs }),
  };
}

/** The names that a node can read, the item's columns first, then earlier steps; with `inside`, those of a loop's own body. */
export function useScope(node: string, inside = false): Name[] {
  const { flowId, key, ask } = useScopeRequest(node);
  const scope = useQuery({
    queryKey: ["scope", ...key, inside],
    queryFn: ({ signal }) => getScope(flowId, { ...ask(), inside }, signal),
    select: ({ names }) => names.toSorted((a, b) => rank(a) - rank(b)),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return scope.data ?? [];
}

export function isColumn(name: Name): boolean {
  return name.origin === "item" && /[.[]/.test(name.expression);
}
