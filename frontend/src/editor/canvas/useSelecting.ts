import { type EdgeChangeset, type NodeChangeset, type NodeMouseHandler, useReactFlow } from "@xyflow/react";
import { type FocusEvent, type KeyboardEvent, type MouseEvent, useCallback, useEffect, useRef } from "react";
import { loopAt } from "../document/dropTargets";
import { outermost } from "../document/groups";
import { findNode, idsOf } from "../document/model";
import { notesAmong } from "../document/notes";
import { useDiagram, useEditorState } from "../state/editor";
import { currentFlow } from "../state/gestures";
import { selectedIds, selectionOf } from "../state/store";
import { focusNode, targetOf } from "./elements";
import type { NodeView } from "./nodeViews";
import type { WireView } from "./wireViews";

function isAdding(event: MouseEvent | KeyboardEvent): boolean {
  return event.shiftKey || event.ctrlKey || event.metaKey;
}

/** Selecting by click, by box and by keyboard. */
export function useSelecting() {
  const diagram = useDiagram();
  const { store } = diagram;
  const { screenToFlowPosition } = useReactFlow();
  const isBoxing = useRef(false);
  const chosen = () => selectedIds(store.state.getState());
  const choose = (ids: string[]) => store.select(selectionOf(currentFlow(diagram), ids));

  // A step that was added by keyboard takes the focus, so that Enter goes on to its settings.
  const step = useEditorState(({ selection }) => selection?.node);
  useEffect(() => {
    const frame = requestAnimationFrame(() => {
      if (document.activeElement?.matches("body, .react-flow__viewport *")) focusNode(step);
    });
    return () => cancelAnimationFrame(frame);
  }, [step]);

  function onSelect(changes: NodeChangeset<NodeView>) {
    const [before, ids] = [chosen(), new Set(chosen())];
    for (const { id, selected } of changes.getByType("select")) ids[selected ? "add" : "delete"](id);
    if (ids.size === before.length && before.every((id) => ids.has(id))) return;
    // While a box is drawn, the settings must not open for its first step: they would move the canvas.
    if (isBoxing.current) store.select({ several: [...ids] });
    else choose([...ids]);
  }

  function onEdgesChange(changes: EdgeChangeset<WireView>) {
    for (const { id, selected } of isBoxing.current ? [] : changes.getByType("select")) {
      if (selected) store.select({ edge: id });
      else if (store.state.getState().selection?.edge === id) store.select(undefined);
    }
  }

  // React Flow leaves a selection alone when one of its steps is clicked. Every card holds this, so it must not change.
  const onNodeClick = useCallback<NodeMouseHandler<NodeView>>(
    (event, { id }) => {
      const { flow, selection } = store.state.getState();
      if (!isAdding(event) && selection?.node !== id) store.select(selectionOf(flow, [id]));
    },
    [store],
  );

  // A loop's body lets the pointer through, so that a box can be drawn there; a plain click still picks the loop.
  function onPaneClick(event: MouseEvent) {
    const loop = loopAt(currentFlow(diagram), screenToFlowPosition({ x: event.clientX, y: event.clientY }));
    // React Flow clears the selection straight after this call.
    if (loop !== undefined) queueMicrotask(() => store.select({ node: loop }));
  }

  function onSelectionStart() {
    isBoxing.current = true;
  }

  function onSelectionEnd() {
    isBoxing.current = false;
    const flow = currentFlow(diagram);
    choose(idsOf([...outermost(flow, chosen()), ...notesAmong(flow, chosen())]));
  }

  function onKeyDown(event: KeyboardEvent) {
    const target = event.target as Element;
    if (!["Enter", " "].includes(event.key) || !target.matches(".react-flow__node, .react-flow__edge"))
      return;
    event.preventDefault();
    const [{ node, edge }, ids] = [targetOf(target), chosen()];
    if (node === undefined) store.select({ edge });
    else if (isAdding(event)) choose(ids.includes(node) ? ids.filter((id) => id !== node) : [...ids, node]);
    else if (ids.length !== 1 || ids[0] !== node) choose([node]);
    else if (findNode(currentFlow(diagram), node))
      document.querySelector<HTMLElement>("aside input")?.focus();
    else if (diagram.canEdit) store.write(node);
  }

  function onFocus({ target }: FocusEvent) {
    const { node } = targetOf(target);
    if (node !== undefined && target.matches(":focus-visible")) store.reveal(node);
  }

  return {
    onSelect,
    onEdgesChange,
    onNodeClick,
    onPaneClick,
    onSelectionStart,
    onSelectionEnd,
    onKeyDown,
    onFocus,
  };
}
