// A list step's first columns, which can be chosen only once the server has said what columns its rows have.
import { useEffect } from "react";
import type { JsonObject } from "../../../api/json";
import type { RowColumn, Scope } from "../../../api/trials";
import { soleExpression, template } from "../../document/expressions";
import { type FlowNode, findNode, updateNode } from "../../document/model";
import { useEditor } from "../../state/editor";
import { isColumn, useFullScope } from "../useScope";

/** Those that the kind can take apart, best first: lists to flatten; a document's text, or the longest, to split. */
export function columnsFor(kind: string | undefined, columns: RowColumn[]): RowColumn[] {
  const merit = ({ path, type, sample, length }: RowColumn): number => {
    if (type === "any") return 0;
    if (kind === "flatten") return type === "list" || length !== null ? 1 : -1;
    return type !== "text" ? -1 : path === "text" ? Number.MAX_SAFE_INTEGER : 1 + (sample?.length ?? 0);
  };
  return columns.filter((column) => merit(column) >= 0).toSorted((a, b) => merit(b) - merit(a));
}

/** Only for settings that are still empty. A lookup matches by the one column that both of its lists have. */
export function likelyColumns(
  { kind, config = {} }: FlowNode,
  scope: Pick<Scope, "own" | "columns">,
): JsonObject {
  if (kind === "split" || kind === "flatten") {
    const [best] = columnsFor(kind, scope.columns);
    return !config.field && best?.path && best.type !== "any" ? { field: best.path } : {};
  }
  if (kind !== "lookup" || config.table_by) return {};
  const [left = [], right = []] = [scope.own.by, scope.own.table_by].map((names = []) =>
    names.filter(isColumn).map(({ expression }) => expression),
  );
  const shared = right.filter((each) =>
    config.by ? each === soleExpression(config.by) : left.includes(each),
  );
  const [only] = shared.length === 1 ? shared.map(template) : [];
  return only ? { by: only, table_by: only } : {};
}

/** Fills them in whenever other columns become known, as part of the edit that brought those. */
export function useLikelyColumns(id: string): void {
  const { store, canEdit } = useEditor();
  const { own, columns } = useFullScope(id) ?? {};
  useEffect(() => {
    if (!canEdit || !own || !columns) return;
    store.amend((flow) => {
      const node = findNode(flow, id);
      const likely = node ? likelyColumns(node, { own, columns }) : {};
      return Object.keys(likely).length
        ? updateNode(flow, id, (each) => ({ ...each, config: { ...each.config, ...likely } }))
        : flow;
    });
  }, [store, canEdit, id, own, columns]);
}
