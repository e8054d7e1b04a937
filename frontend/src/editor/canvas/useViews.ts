import { useMemo, useRef } from "react";
import { sameJson } from "../../api/json";
import { ORIGIN, plus } from "../document/geometry";
import { outermost } from "../document/groups";
import { type FlowDocument, idsOf, type Point, type Size, withDescendants } from "../document/model";
import { useDiagram, useEditorState } from "../state/editor";
import { selectedIds } from "../state/store";
import { type Annotations, LAYERS, type NodeView, nodeViews } from "./nodeViews";
import { type WireView, wireViews } from "./wireViews";

/** A drag or resize under way. It reaches the document only when it ends. What `isLeaving` will lose its wires. */
export type Drag = { ids: string[]; by?: Point; size?: Size; isLeaving?: boolean };

type Views = { nodes: NodeView[]; wires: WireView[] };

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

function withDrag(
  flow: FlowDocument,
  { nodes, wires }: Views,
  { ids, by = ORIGIN, size, isLeaving }: Drag,
): Views {
  const inside = size ? [] : outermost(flow, ids).flatMap((node) => withDescendants(flow, node));
  const [gripped, carried] = [new Set(ids), new Set(size ? [] : [...ids, ...idsOf(inside)])];
  const lifted = <View extends NodeView | WireView>(view: View) => ({
    ...view,
    zIndex: (view.zIndex ?? 0) + LAYERS.lifted,
  });
  return {
    nodes: nodes.map((resting) => {
      const view = carried.has(resting.id) ? lifted(resting) : resting;
      if (!gripped.has(view.id)) return view;
      return { ...view, position: plus(view.position, by), ...size, measured: size ?? view.measured };
    }),
    wires: wires.map((view) => {
      const ends = [view.source, view.target].filter((id) => carried.has(id)).length;
      if (ends === 2 && view.data) return { ...lifted(view), data: { ...view.data, isLifted: true } };
      return ends === 1 && isLeaving ? { ...view, hidden: true } : view;
    }),
  };
}

export function useViews({ attached, lengths, problems }: Annotations, drag: Drag | undefined): Views {
  const { kinds } = useDiagram();
  const flow = useEditorState((state) => state.flow);
  const selection = useEditorState((state) => state.selection);

  const steps = useMemo(
    () => nodeViews({ flow, kinds, attached, lengths, problems }),
    [flow, kinds, attached, lengths, problems],
  );
  const edges = useMemo(() => wireViews(flow, kinds), [flow, kinds]);
  const nodes = useStable(
    useMemo(() => {
      const ids = new Set(selectedIds({ flow, selection }));
      return steps.map((view) => ({ ...view, selected: ids.has(view.id) }));
    }, [steps, flow, selection]),
  );
  const wires = useStable(
    useMemo(
      () => edges.map((view) => ({ ...view, selected: view.id === selection?.edge })),
      [edges, selection],
    ),
  );
  return useMemo(
    () => (drag ? withDrag(flow, { nodes, wires }, drag) : { nodes, wires }),
    [flow, nodes, wires, drag],
  );
}
