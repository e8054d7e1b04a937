import { BODY, edgeFrom, exitsOf, incoming, outgoing, withEdges } from "./edges";
import type { FlowDocument, Kinds } from "./model";
import { spaceOut } from "./spacing";

function wireLoops(flow: FlowDocument, kinds: Kinds): FlowDocument {
  const missing = flow.nodes.flatMap((node) => {
    const { id, parent } = node;
    if (parent === undefined) return [];
    return [
      ...(incoming(flow, id).length ? [] : [edgeFrom({ from: parent, port: BODY }, id)]),
      ...(outgoing(flow, id).length ? [] : exitsOf(kinds, node).map((exit) => edgeFrom(exit, parent))),
    ];
  });
  return withEdges(flow, missing);
}

/** Ends every structural edit: each body step gets a way in and a way back, and room on the canvas. */
export function normalize(flow: FlowDocument, kinds: Kinds): FlowDocument {
  return spaceOut(wireLoops(flow, kinds), kinds);
}
