import { withKey } from "../../api/json";
import { type Box, boxOf, canvasBox, end, overlaps, plus, SIDE_GAP } from "./geometry";
import {
  type FlowDocument,
  idsOf,
  isCollapsed,
  isHidden,
  isLoop,
  type Note,
  nodesIn,
  type Point,
  type Size,
} from "./model";

export const NOTE: Size = { width: 220, height: 120 };
export const SMALLEST_NOTE: Size = { width: 120, height: 56 };
export const MOST_NOTES = 1000;

export function notesAmong(flow: FlowDocument, ids: string[]): Note[] {
  const chosen = new Set(ids);
  return (flow.notes ?? []).filter(({ id }) => chosen.has(id));
}

export function noteBox({ position, size }: Note): Box {
  return { ...position, ...size };
}

function setNotes(flow: FlowDocument, notes: Note[]): FlowDocument {
  return withKey(flow, "notes", notes.length ? notes : undefined);
}

/** Adds notes, last, under ids that nothing else has. A node's id cannot hold their hyphen. */
export function withNotes(flow: FlowDocument, added: Note[]): FlowDocument {
  const notes = flow.notes ?? [];
  const taken = new Set(idsOf([...flow.nodes, ...notes]));
  let number = 0;
  const named = added.map((note) => {
    let { id } = note;
    while (!id.includes("-") || taken.has(id)) id = `note-${++number}`;
    taken.add(id);
    return { ...note, id };
  });
  return setNotes(flow, [...notes, ...named]);
}

/** The first place from this box rightwards that is clear of the others. */
function clearOf(boxes: Box[], wanted: Box): Point {
  const x = boxes
    .toSorted((a, b) => a.x - b.x)
    .reduce(
      (left, box) => (overlaps({ ...wanted, x: left }, box) ? end(box, "x") + SIDE_GAP : left),
      wanted.x,
    );
  return { x, y: wanted.y };
}

/** Clear of every step, loop and other note. */
export function clearPlace(flow: FlowDocument, wanted: Box, own?: string): Point {
  const notes = (flow.notes ?? []).filter(({ id }) => id !== own);
  return clearOf([...nodesIn(flow, undefined).map(boxOf), ...notes.map(noteBox)], wanted);
}

export function addNote(flow: FlowDocument, { x, y }: Point): FlowDocument {
  return withNotes(flow, [
    { id: "", text: "", position: { x: Math.round(x), y: Math.round(y) }, size: NOTE },
  ]);
}

export function updateNote(flow: FlowDocument, id: string, change: Partial<Note>): FlowDocument {
  return setNotes(
    flow,
    (flow.notes ?? []).map((note) => (note.id === id ? { ...note, ...change } : note)),
  );
}

export function resizeNote(flow: FlowDocument, id: string, { width, height }: Size): FlowDocument {
  const size = {
    width: Math.max(width, SMALLEST_NOTE.width),
    height: Math.max(height, SMALLEST_NOTE.height),
  };
  return updateNote(flow, id, { size });
}

export function moveNotes(flow: FlowDocument, ids: string[], by: Point): FlowDocument {
  return notesAmong(flow, ids).reduce(
    (current, { id, position }) => updateNote(current, id, { position: plus(position, by) }),
    flow,
  );
}

export function removeNotes(flow: FlowDocument, ids: string[]): FlowDocument {
  return setNotes(
    flow,
    (flow.notes ?? []).filter(({ id }) => !ids.includes(id)),
  );
}

/** A note may lie on a loop's floor, but a card would hide it. */
export function uncoverNotes(flow: FlowDocument): FlowDocument {
  if (!flow.notes?.length) return flow;
  const cards = flow.nodes.filter((node) => (!isLoop(node) || isCollapsed(node)) && !isHidden(flow, node));
  const boxes = cards.map((card) => canvasBox(flow, card));
  return setNotes(
    flow,
    flow.notes.map((note) => ({ ...note, position: clearOf(boxes, noteBox(note)) })),
  );
}

/** For a new layout, in which a note's place among the steps no longer means anything. */
export function setNotesAside(flow: FlowDocument): FlowDocument {
  return (flow.notes ?? []).reduce(
    (current, note) =>
      updateNote(current, note.id, { position: clearPlace(current, noteBox(note), note.id) }),
    flow,
  );
}
