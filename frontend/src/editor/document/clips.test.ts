import { expect, it } from "vitest";
import { clipOf } from "./clips";
import { readClip } from "./clipText";
import { kinds, onlyStart, triage, wires } from "./flows.fixture";
import { type FlowDocument, getNode, idsOf } from "./model";
import { addNote } from "./notes";
import { paste, pasteRefusal } from "./pasting";
import { placementAfter } from "./placement";
import { setNodeKey, setSettings } from "./settings";

function written(): FlowDocument {
  const flow = setSettings(triage(), kinds, "text", { text: "{{ model }} {{ text_2 }} {{ rows }} model" });
  return setNodeKey(flow, "model", "title", "Classify");
}

function pasteAfter(flow: FlowDocument, clip: FlowDocument, id: string): FlowDocument {
  const read = readClip(JSON.stringify(clip), kinds);
  return paste(flow, kinds, read.clip, placementAfter(flow, kinds, getNode(flow, id)));
}

it("copies a loop with its inner wires, under fresh ids that its steps go on reading", () => {
  const flow = pasteAfter(written(), clipOf(written(), ["loop"]), "loop");
  expect(wires(flow).filter((wire) => !wires(written()).includes(wire))).toEqual([
    "branch_2.false>text_4",
    "branch_2.true>text_3",
    "loop.after>loop_2",
    "loop_2.after>output",
    "loop_2.body>model_2",
    "model_2>branch_2",
    "text_3>loop_2",
    "text_4>loop_2",
  ]);
  expect(getNode(flow, "text_3").config.text).toBe("{{ model_2 }} {{ text_4 }} {{ rows }} model");
  expect(getNode(flow, "model_2")).toMatchObject({ title: "Classify 2", parent: "loop_2" });
  expect(getNode(flow, "text").config).toEqual(getNode(written(), "text").config);
});

it("makes a body step that is pasted outside no member of the loop", () => {
  const flow = pasteAfter(triage(), clipOf(triage(), ["text"]), "loop");
  expect(getNode(flow, "text_3")).not.toHaveProperty("parent");
  expect(wires(flow).filter((wire) => wire.includes("text_3"))).toEqual([
    "loop.after>text_3",
    "text_3>output",
  ]);
});

it("pastes a whole flow without positions, keeping its ids and leaving out its Start", () => {
  const exported = { ...triage(), nodes: triage().nodes.map(({ position, size, ...node }) => node) };
  expect(wires(pasteAfter(onlyStart, exported, "start"))).toEqual(wires(triage()));
});

it("pastes a note beside the original, under its own id", () => {
  const noted = addNote(triage(), { x: 900, y: 0 });
  const { notes } = paste(noted, kinds, clipOf(noted, idsOf(noted.notes)), {});
  expect(idsOf(notes)).toEqual(["note-1", "note-2"]);
  expect(notes[1].position.x).toBeGreaterThan(900 + notes[0].size.width);
});

it("keeps a pasted Output out of loops", () => {
  expect(pasteRefusal(triage(), kinds, clipOf(triage(), ["output"]), "loop")).toMatch("cannot go inside");
});

const step = (id: string, more = {}) => ({ id, kind: "llm", ...more });
const flowOf = (nodes: unknown[], edges: unknown[] = []) => JSON.stringify({ format: 1, nodes, edges });
const many = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));

it.each([
  ["words", "Dear all,", "holds no steps"],
  ["nothing", "", "holds no steps"],
  ["another tool's flow", '{"nodes": [{"name": "Set", "type": "set"}], "connections": {}}', "holds no steps"],
  ["only Start", JSON.stringify(onlyStart), "holds no steps"],
  ["a position that is no place", flowOf([step("a", { position: { x: "0", y: 1e300 } })]), "holds no steps"],
  [
    "values nested too deep",
    flowOf([step("a", { x: 0 })]).replace("0", "[".repeat(9e4) + "]".repeat(9e4)),
    "holds no steps",
  ],
  ["too much text", " ".repeat(2_000_001), "too much"],
  ["too many steps", flowOf(many(1001, (index) => step(`a${index}`))), "too much"],
  [
    "loops nested too deep",
    flowOf(many(900, (index) => step(`a${index}`, { kind: "loop", parent: `a${index - 1}` }))),
    "8 deep",
  ],
  [
    "a cycle",
    flowOf(
      [step("a"), step("b")],
      [
        { from: "a", to: "b" },
        { from: "b", to: "a" },
      ],
    ),
    "cannot run",
  ],
])("refuses %s", (_, text, reason) => {
  expect(readClip(text, kinds).refusal).toMatch(reason);
});
