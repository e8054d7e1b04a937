// The gestures that put steps among other names: paste, wrap and unwrap. They are loaded on demand.
import { addedBy } from "../document/clips";
import { headsOf } from "../document/groups";
import { type FlowDocument, idsOf, nodesIn, type Point } from "../document/model";
import { newNode } from "../document/nodes";
import { paste, pasteRefusal } from "../document/pasting";
import { type Landing, landingAfter } from "../document/placement";
import { resultsRefusal, wrappedRefusal } from "../document/renaming";
import { unwrap, wrap, wrapRefusal } from "../document/wrapping";
import { cornerAt, landingNearSelection, landingUnder, lastSelected, selectedClip } from "./adding";
import type { Board } from "./editor";
import { currentFlow, refuses } from "./gestures";
import { selectionOf } from "./store";

function place(board: Board, clip: FlowDocument, landing: Landing, corner?: Point, wasCut = false): void {
  const { store, kinds } = board;
  const before = currentFlow(board);
  if (refuses(pasteRefusal(before, kinds, clip, landing.parent))) return;
  const after = paste(before, kinds, clip, landing, corner, wasCut);
  if (!wasCut && refuses(resultsRefusal(before, after))) return;
  const added = addedBy(before, after);
  store.edit(() => after, { select: selectionOf(after, added) });
  store.reveal(added[0]);
}

export function pasteClip(board: Board, clip: FlowDocument, at?: Point, wasCut = false): void {
  const fits = (parent?: string) => !pasteRefusal(currentFlow(board), board.kinds, clip, parent);
  const landing = at ? landingUnder(board, at) : landingNearSelection(board, fits);
  const [head] = headsOf(clip, idsOf(nodesIn(clip, undefined)));
  place(board, clip, landing, at && head ? cornerAt(head, landing, at) : at, wasCut);
}

export function duplicateSelection(board: Board): void {
  const [clip, last] = [selectedClip(board), lastSelected(board)];
  if (clip) place(board, clip, last ? landingAfter(currentFlow(board), board.kinds, last) : {});
}

export function wrapSteps(board: Board, ids: string[]): void {
  const { store, kinds } = board;
  const kind = kinds.get("loop");
  if (!kind || refuses(wrapRefusal(currentFlow(board), kinds, ids))) return;
  const loop = newNode(currentFlow(board), kind);
  const after = wrap(currentFlow(board), kinds, ids, loop);
  if (refuses(wrappedRefusal(currentFlow(board), after))) return;
  store.edit(() => after, { select: { node: loop.id } });
  store.reveal(loop.id);
}

export function unwrapLoop(board: Board, id: string): void {
  const { store, kinds } = board;
  const body = idsOf(nodesIn(currentFlow(board), id));
  store.edit((flow) => unwrap(flow, kinds, id));
  store.select(selectionOf(currentFlow(board), body));
  store.reveal(body[0]);
}
