import { expect, it } from "vitest";
import { kinds, triage } from "./flows.fixture";
import { boxOf, end, overlaps } from "./geometry";
import { tidy } from "./layout";
import { resizeLoop } from "./loops";
import { getNode } from "./model";
import { addNote, noteBox, removeNotes } from "./notes";

it("moves a note aside when a growing loop pushes a card onto it", () => {
  const start = boxOf(getNode(triage(), "start"));
  const noted = addNote(triage(), { x: end(start, "x") + 20, y: start.y });
  const flow = resizeLoop(noted, kinds, "loop", {
    width: boxOf(getNode(noted, "loop")).width + 200,
    height: 0,
  });
  expect(overlaps(noteBox(noted.notes[0]), boxOf(getNode(flow, "start")))).toBe(true);
  expect(overlaps(noteBox(flow.notes[0]), boxOf(getNode(flow, "start")))).toBe(false);
});

it("tidies a note off the flow", () => {
  const flow = tidy(addNote(triage(), { x: 0, y: 200 }), kinds);
  expect(flow.notes[0].position.x).toBeGreaterThan(end(boxOf(getNode(flow, "loop")), "x"));
});

it("leaves no trace in the document once the last note is deleted", () => {
  expect(removeNotes(addNote(triage(), { x: 0, y: 0 }), ["note-1"])).toStrictEqual(triage());
});
