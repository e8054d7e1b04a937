// The gestures that put steps among other names: paste, wrap and unwrap. They are loaded on demand.
import { addedBy } from "../document/clips";
import { headsOf } from "../document/groups";
import { type FlowDocument, idsOf, nodesIn, type Point } from "../document/model";
import { newNode } from "../document/nodes";
import { paste, pasteRefusal } from "../document/pasting";
import { type Placement, placementAfter } from "../document/placement";
import { resultsRefusal, wrappedRefusal } from "../document/renaming";
import { unwrap, wrap, wrapRefusal } from "../document/wrapping";
import { cornerAt, lastSelected, placementNearSelection, placementUnder, selectedClip } from "./adding";
import type { Diagram } from "./editor";
import { currentFlow, refuses } from "./gestures";
import { selectionOf } from "./store";

function place(
  diagram: Diagram,
  clip: FlowDocument,
  placement: Placement,
  corner?: Point,
  wasCut = false,
): void {
  const { store, kinds } = diagram;
  const before = currentFlow(diagram);
  if (refuses(pasteRefusal(before, kinds, clip, placement.parent))) return;
  const after = paste(before, kinds, clip, placement, corner, wasCut);
  if (!wasCut && refuses(resultsRefusal(before, after, kinds))) return;
  const added = addedBy(before, after);
  store.edit(() => after, { select: selectionOf(after, added) });
  store.reveal(added[0]);
}

export function pasteClip(diagram: Diagram, clip: FlowDocument, at?: Point, wasCut = false): void {
  const fits = (parent?: string) => !pasteRefusal(currentFlow(diagram), diagram.kinds, clip, parent);
  const placement = at ? placementUnder(diagram, at) : placementNearSelection(diagram, fits);
  const [head] = headsOf(clip, idsOf(nodesIn(clip, undefined)));
  place(diagram, clip, placement, at && head ? cornerAt(head, placement, at) : at, wasCut);
}

export function duplicateSelection(diagram: Diagram): void {
  const [clip, last] = [selectedClip(diagram), lastSelected(diagram)];
  if (clip) place(diagram, clip, last ? placementAfter(currentFlow(diagram), diagram.kinds, last) : {});
}

export function wrapSteps(diagram: Diagram, ids: string[]): void {
  const { store, kinds } = diagram;
  const kind = kinds.get("loop");
  if (!kind || refuses(wrapRefusal(currentFlow(diagram), kinds, ids))) return;
  const loop = newNode(currentFlow(diagram), kind);
  const after = wrap(currentFlow(diagram), kinds, ids, loop);
  if (refuses(wrappedRefusal(currentFlow(diagram), after, kinds))) return;
  store.edit(() => after, { select: { node: loop.id } });
  store.reveal(loop.id);
}

export function unwrapLoop(diagram: Diagram, id: string): void {
  const { store, kinds } = diagram;
  const body = idsOf(nodesIn(currentFlow(diagram), id));
  store.edit((flow) => unwrap(flow, kinds, id));
  store.select(selectionOf(currentFlow(diagram), body));
  store.reveal(body[0]);
}
