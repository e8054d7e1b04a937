import { useMemo, useRef } from "react";
import { findNode, type Point, type Size, sameJson, withDescendants } from "../document/model";
import { useBoard, useEditorState } from "../state/editor";
import { LAYERS, type Marks, type NodeView, nodeViews } from "./nodeViews";
import { type WireView, wireViews } from "./wireViews";

/** A drag or resize under way. It reaches the document only when it ends. */
export type Held = { id: string; position?: Point; size?: Size };

/** Keeps the objects of the elements that did not change, which React Flow then does not render again. */
function useStable<T extends { id: string }>(views: T[]): T[] {
  const previous = useRef(new Map<string, T>());
  return useMemo(() => {
    const stable = views.map((view) => {
      const old = previous.current.get(view.id);
      return old && sameJson(old, view) ? old : view;
    });
    previous.current = new Map(stable.map((view) => [view.id, view]));
    return stable;
  }, [views]);
}

export function useViews(
  { attached, problems }: Marks,
  held: Held | undefined,
): { nodes: NodeView[]; wires: WireView[] } {
  const { kinds } = useBoard();
  const flow = useEditorState((state) => state.flow);
  const selection = useEditorState((state) => state.selection);

  const resting = useStable(
    useMemo(
      () =>
        nodeViews({ flow, kinds, attached, problems }).map((view) => ({
          ...view,
          selected: view.id === selection?.node,
        })),
      [flow, kinds, attached, problems, selection],
    ),
  );
  const wires = useStable(
    useMemo(
      () => wireViews(flow, kinds).map((view) => ({ ...view, selected: view.id === selection?.edge })),
      [flow, kinds, selection],
    ),
  );
  const nodes = useMemo(() => {
    const node = findNode(flow, held?.id);
    if (!held || !node) return resting;
    const carried = new Set(withDescendants(flow, node).map(({ id }) => id));
    return resting.map((view) => {
      if (!carried.has(view.id)) return view;
      const lifted = { ...view, zIndex: (view.zIndex ?? 0) + LAYERS.lifted };
      if (view.id !== held.id) return lifted;
      return {
        ...lifted,
        position: held.position ?? view.position,
        ...held.size,
        measured: held.size ?? view.measured,
      };
    });
  }, [resting, flow, held]);
  return { nodes, wires };
}
