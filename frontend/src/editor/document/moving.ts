import { join } from "./autoWiring";
import { loopAt, placementAt, placementOnWayBack, placementOnWire } from "./dropTargets";
import { isForward } from "./edges";
import { canvasBox, plus } from "./geometry";
import { borderOf, headsOf, outermost, shareLevel, unwire } from "./groups";
import { resizeLoop } from "./loops";
import { type FlowDocument, findNode, idsOf, type Kinds, type Point, type Size } from "./model";
import { removeNode } from "./nodes";
import { normalize } from "./normalize";
import { moveNotes, resizeNote } from "./notes";
import { type Placement, placementRefusal } from "./placement";

/** How nodes that are let go at `pointer` are wired anew; undefined when they keep their level and their wires. */
export function placementOfMove(
  flow: FlowDocument,
  kinds: Kinds,
  ids: string[],
  pointer: Point,
): Placement | undefined {
  const roots = outermost(flow, ids);
  if (!shareLevel(roots)) return undefined;
  const group = idsOf(roots);
  const parent = loopAt(flow, pointer, roots);
  if (parent !== roots[0]?.parent)
    return placementAt(removeNode(flow, kinds, ...group), kinds, parent, pointer);

  const { arriving, leaving } = borderOf(flow, group);
  const onward = leaving.filter((edge) => isForward(flow, edge));
  // A fork or a join cannot be lifted out without changing what its arms mean.
  if (roots.some((node) => node.kind === "start") || arriving.length > 1 || onward.length > 1)
    return undefined;
  return (
    placementOnWire(flow, kinds, parent, pointer, group) ??
    (parent === undefined ? undefined : placementOnWayBack(flow, kinds, parent, pointer, group))
  );
}

export function moveRefusal(
  flow: FlowDocument,
  kinds: Kinds,
  ids: string[],
  parent?: string,
): string | undefined {
  const nodes = ids.flatMap((id) => findNode(flow, id) ?? []);
  return nodes.map((node) => placementRefusal(flow, kinds, node, parent)).find(Boolean);
}

/** Moves steps and notes by a distance on the canvas or, without one, beside the step that they land after. */
export function moveNodes(
  flow: FlowDocument,
  kinds: Kinds,
  ids: string[],
  by?: Point,
  placement?: Placement,
) {
  const roots = outermost(flow, ids);
  const place = (current: FlowDocument, group: string[], where: Placement) => {
    const [head] = headsOf(current, group);
    return join(current, kinds, group, where, by && head && plus(canvasBox(flow, head), by));
  };
  const inLevel = (parent?: string) => idsOf(roots.filter((node) => node.parent === parent));
  const moved = placement
    ? place(unwire(flow, idsOf(roots)), idsOf(roots), placement)
    : [...new Set(roots.map((node) => node.parent))].reduce(
        (current, parent) => place(current, inLevel(parent), { parent }),
        flow,
      );
  return normalize(by ? moveNotes(moved, ids, by) : moved, kinds);
}

/** A loop or a note. */
export function resize(flow: FlowDocument, kinds: Kinds, id: string, size: Size): FlowDocument {
  return findNode(flow, id) ? resizeLoop(flow, kinds, id, size) : resizeNote(flow, id, size);
}
