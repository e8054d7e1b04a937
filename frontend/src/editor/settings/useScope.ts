import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { getScope, type Scope } from "../../api/trials";
import type { Name } from "../../api/types";
import { findNode } from "../document/model";
import { elementOf } from "../document/names";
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

function inOrder(scope: Scope): Scope {
  return { ...scope, names: scope.names.toSorted((a, b) => rank(a) - rank(b)) };
}

/** All that the server knows of the values around a node, once it has answered. */
export function useFullScope(node: string, inside = false): Scope | undefined {
  const { flowId, key, ask } = useScopeRequest(node);
  const scope = useQuery({
    queryKey: ["scope", ...key, inside],
    queryFn: ({ signal }) => getScope(flowId, { ...ask(), inside }, signal),
    select: inOrder,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return scope.data;
}

/** The names that a node can read, the item's columns first, then earlier steps; with `inside`, those of a loop's own body. */
export function useScope(node: string, inside = false): Name[] {
  return useFullScope(node, inside)?.names ?? [];
}

/** The known columns of a loop's item. `node` is a step in that loop, or with `inside` the loop itself. */
export function useItemColumns(node: string, inside = false): string[] {
  const element = useEditorState(({ flow }) => {
    const loop = findNode(flow, inside ? node : findNode(flow, node)?.parent);
    return loop && elementOf(loop);
  });
  return useScope(node, inside).flatMap((name) =>
    isColumn(name) && rootOf(name) === element ? name.label : [],
  );
}

export function rootOf({ expression }: Name): string | undefined {
  return expression.split(/[.[]/)[0];
}

export function isColumn(name: Name): boolean {
  return name.origin === "item" && /[.[]/.test(name.expression);
}
