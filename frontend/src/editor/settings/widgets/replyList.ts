// A new step's list from an HTTP reply, which can be chosen only once the server has said what that reply holds.
import { useEffect } from "react";
import { soleExpression, template } from "../../document/expressions";
import { lacksFile } from "../../document/inputs";
import {
  enclosingLoops,
  type FlowDocument,
  getNode,
  isListStep,
  isLoop,
  updateNode,
} from "../../document/model";
import { relinkFollowers } from "../../document/suggestions";
import { useEditor } from "../../state/editor";
import type { Draft } from "../../state/store";
import { useFullScope } from "../useScope";
import { type Known, likeliestLists } from "./paging";

/** For a step that has no list, or only an input without a file. `names` come nearest first. */
export function withReplyList({ flow, attachments }: Draft, id: string, names: Known[]): FlowDocument {
  const node = getNode(flow, id);
  const held = soleExpression(node.config?.items);
  const takesList = isListStep(node) || (isLoop(node) && node.config?.mode !== "count");
  // It was put before a step that went through that input.
  const passesOn = flow.nodes.some(({ config }) => soleExpression(config?.items) === id);
  if (!takesList || passesOn || (held && !lacksFile(flow, attachments, held))) return flow;

  const inUse = enclosingLoops(flow, node).map(({ config }) => soleExpression(config?.items));
  const replyOf = ({ expression }: Known) =>
    flow.nodes.find((step) => step.kind === "http" && expression.startsWith(`${step.id}.body`));
  const lists = names.filter(
    (name) => name.type === "list" && replyOf(name) && !inUse.includes(name.expression),
  );
  const nearest = lists[0] && replyOf(lists[0]);
  const [list] = likeliestLists(lists.filter((name) => replyOf(name) === nearest));
  if (!list) return flow;
  const config = {
    ...(node.kind === "lookup" && held && { table: template(held) }),
    ...node.config,
    items: template(list.expression),
  };
  return relinkFollowers(
    updateNode(flow, id, (each) => ({ ...each, config })),
    id,
  );
}

/** Once, as part of the edit that added the step. */
export function useReplyList(id: string): void {
  const { store } = useEditor();
  const names = useFullScope(id)?.names;
  useEffect(() => {
    const state = store.state.getState();
    if (!names || state.selection?.node !== id || !state.selection.isNew) return;
    store.select({ node: id });
    store.amend(() => withReplyList(state, id, names));
  }, [store, id, names]);
}
