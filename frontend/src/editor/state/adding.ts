// Where new steps, pasted steps and notes go, and the gestures that put them there.
import type { Kind } from "../../api/types";
import { addedBy, clipOf, isEmpty } from "../document/clips";
import { landingAt, loopAt } from "../document/dropTargets";
import { boxOf, CARD, canvasBox, LOOP_HEADER } from "../document/geometry";
import { inOrder, outermost } from "../document/groups";
import { type FlowDocument, type FlowNode, isLoop, type Point } from "../document/model";
import { newNode } from "../document/nodes";
import { addNote, clearPlace, MOST_NOTES, NOTE } from "../document/notes";
import {
  describeLanding,
  type Landing,
  landingBySelection,
  landingOn,
  landingRefusal,
} from "../document/placement";
import type { Board } from "./editor";
import { addStep, currentFlow, refuses, selectedWire } from "./gestures";
import { selectedIds } from "./store";

/** One place, in the screen's terms and in the canvas's. */
export type Spot = { screen: Point; canvas: Point };

/** A loop is held by its header. In a body it is held near its left end, which must clear the step before it. */
export function cornerAt(node: FlowNode, { parent }: Landing, at: Point): Point {
  const left = (parent === undefined ? boxOf(node) : CARD).width / 2;
  return { x: at.x - left, y: at.y - (isLoop(node) ? LOOP_HEADER : CARD.height) / 2 };
}

export function landingUnder(board: Board, at: Point): Landing {
  const flow = currentFlow(board);
  return landingAt(flow, board.kinds, loopAt(flow, at), at);
}

export function lastSelected({ store }: Board): FlowNode | undefined {
  const state = store.state.getState();
  return inOrder(outermost(state.flow, selectedIds(state))).at(-1);
}

/** On the selected wire, or after the selected steps, or else at the end of the flow. */
export function landingNearSelection(board: Board, fits: (parent?: string) => boolean): Landing {
  const [flow, wire] = [currentFlow(board), selectedWire(board)];
  const onWire = wire && landingOn(flow, wire);
  return onWire && fits(onWire.parent)
    ? onWire
    : landingBySelection(flow, board.kinds, fits, lastSelected(board));
}

export function addNearSelection(board: Board, kind: Kind): void {
  const flow = currentFlow(board);
  const node = newNode(flow, kind);
  addStep(
    board,
    node,
    landingNearSelection(board, (parent) => !landingRefusal(flow, board.kinds, node, parent)),
  );
}

/** The kinds that can be added, as a palette or a list offers them. */
export function offeredKinds({ catalogue }: Board) {
  return catalogue.kinds
    .filter((kind) => kind.group)
    .map((kind) => ({ kind, label: kind.title, hint: kind.description, words: kind.name }));
}

type Aim = { landing?: Landing; screen?: Point; canvas?: Point };

/** Asks which step to add. Without a landing it goes where the pointer is, or else near the selection. */
export function chooseStep(board: Board, { screen, canvas, ...aim }: Aim = {}): void {
  const { store, kinds } = board;
  const flow = currentFlow(board);
  const landing = aim.landing ?? (canvas && landingUnder(board, canvas));
  const shown = landing ?? landingNearSelection(board, () => true);
  const choices = offeredKinds(board).flatMap(({ kind, ...described }) => {
    const node = newNode(flow, kind);
    if (!landing)
      return { ...described, key: kind.name, icon: kind.name, pick: () => addNearSelection(board, kind) };
    if (landingRefusal(flow, kinds, node, landing.parent)) return [];
    const pick = () => addStep(board, node, landing, canvas && cornerAt(node, landing, canvas));
    return { ...described, key: kind.name, icon: kind.name, pick };
  });
  store.choose({ title: describeLanding(flow, shown), prompt: "Step to add", choices, at: screen }, shown);
}

/** What copying gives, unless that is nothing. */
export function selectedClip({ store }: Board): FlowDocument | undefined {
  const state = store.state.getState();
  const clip = clipOf(state.flow, selectedIds(state));
  return isEmpty(clip) ? undefined : clip;
}

/** At a point, or else beside the selected step. */
export function addNoteAt(board: Board, at?: Point): void {
  const before = currentFlow(board);
  if (
    refuses(
      (before.notes?.length ?? 0) >= MOST_NOTES ? "This flow has as many notes as it can hold." : undefined,
    )
  )
    return;
  const beside = lastSelected(board) ?? before.nodes[0];
  const { x, y } = beside ? canvasBox(before, beside) : { x: 0, y: 0 };
  const after = addNote(before, at ?? clearPlace(before, { x, y, ...NOTE }));
  const added = addedBy(before, after);
  board.store.edit(() => after, { select: { several: added } });
  board.store.write(added[0]);
  board.store.reveal(added[0]);
}
