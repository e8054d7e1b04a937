// Where new steps, pasted steps and notes go, and the gestures that put them there.
import type { Kind } from "../../api/types";
import { addedBy, clipOf, isEmpty } from "../document/clips";
import { loopAt, placementAt } from "../document/dropTargets";
import { boxOf, CARD, canvasBox, LOOP_HEADER } from "../document/geometry";
import { inOrder, outermost } from "../document/groups";
import { type FlowDocument, type FlowNode, isLoop, type Point } from "../document/model";
import { newNode } from "../document/nodes";
import { addNote, clearPlace, MOST_NOTES, NOTE } from "../document/notes";
import {
  describePlacement,
  type Placement,
  placementBySelection,
  placementOn,
  placementRefusal,
} from "../document/placement";
import type { Diagram } from "./editor";
import { addStep, currentFlow, refuses, selectedWire } from "./gestures";
import { selectedIds } from "./store";

/** One place, in the screen's terms and in the canvas's. */
export type Spot = { screen: Point; canvas: Point };

/** A loop is held by its header. In a body it is held near its left end, which must clear the step before it. */
export function cornerAt(node: FlowNode, { parent }: Placement, at: Point): Point {
  const left = (parent === undefined ? boxOf(node) : CARD).width / 2;
  return { x: at.x - left, y: at.y - (isLoop(node) ? LOOP_HEADER : CARD.height) / 2 };
}

export function placementUnder(diagram: Diagram, at: Point): Placement {
  const flow = currentFlow(diagram);
  return placementAt(flow, diagram.kinds, loopAt(flow, at), at);
}

export function lastSelected({ store }: Diagram): FlowNode | undefined {
  const state = store.state.getState();
  return inOrder(outermost(state.flow, selectedIds(state))).at(-1);
}

/** On the selected wire, or after the selected steps, or else at the end of the flow. */
export function placementNearSelection(diagram: Diagram, fits: (parent?: string) => boolean): Placement {
  const [flow, wire] = [currentFlow(diagram), selectedWire(diagram)];
  const onWire = wire && placementOn(flow, wire);
  return onWire && fits(onWire.parent)
    ? onWire
    : placementBySelection(flow, diagram.kinds, fits, lastSelected(diagram));
}

export function addNearSelection(diagram: Diagram, kind: Kind): void {
  const flow = currentFlow(diagram);
  const node = newNode(flow, kind);
  addStep(
    diagram,
    node,
    placementNearSelection(diagram, (parent) => !placementRefusal(flow, diagram.kinds, node, parent)),
  );
}

/** The kinds that can be added, as a palette or a list offers them. */
export function offeredKinds({ catalogue }: Diagram) {
  return catalogue.kinds
    .filter((kind) => kind.group)
    .map((kind) => ({
      kind,
      label: kind.title,
      hint: kind.description,
      words: `${kind.name} ${kind.words}`,
    }));
}

type DropTarget = { placement?: Placement; screen?: Point; canvas?: Point };

/** Asks which step to add. Without a placement it goes where the pointer is, or else near the selection. */
export function chooseStep(diagram: Diagram, { screen, canvas, ...aim }: DropTarget = {}): void {
  const { store, kinds } = diagram;
  const flow = currentFlow(diagram);
  const placement = aim.placement ?? (canvas && placementUnder(diagram, canvas));
  const shown = placement ?? placementNearSelection(diagram, () => true);
  const choices = offeredKinds(diagram).flatMap(({ kind, ...described }) => {
    const node = newNode(flow, kind);
    if (!placement)
      return { ...described, key: kind.name, icon: kind.name, pick: () => addNearSelection(diagram, kind) };
    if (placementRefusal(flow, kinds, node, placement.parent)) return [];
    const pick = () => addStep(diagram, node, placement, canvas && cornerAt(node, placement, canvas));
    return { ...described, key: kind.name, icon: kind.name, pick };
  });
  store.choose({ title: describePlacement(flow, shown), prompt: "Step to add", choices, at: screen }, shown);
}

/** What copying gives, unless that is nothing. */
export function selectedClip({ store }: Diagram): FlowDocument | undefined {
  const state = store.state.getState();
  const clip = clipOf(state.flow, selectedIds(state));
  return isEmpty(clip) ? undefined : clip;
}

/** At a point, or else beside the selected step. */
export function addNoteAt(diagram: Diagram, at?: Point): void {
  const before = currentFlow(diagram);
  if (
    refuses(
      (before.notes?.length ?? 0) >= MOST_NOTES ? "This flow has as many notes as it can hold." : undefined,
    )
  )
    return;
  const beside = lastSelected(diagram) ?? before.nodes[0];
  const { x, y } = beside ? canvasBox(before, beside) : { x: 0, y: 0 };
  const after = addNote(before, at ?? clearPlace(before, { x, y, ...NOTE }));
  const added = addedBy(before, after);
  diagram.store.edit(() => after, { select: { several: added } });
  diagram.store.write(added[0]);
  diagram.store.reveal(added[0]);
}
