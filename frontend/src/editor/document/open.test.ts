import { expect, it } from "vitest";
import { withKey } from "../../api/json";
import { centre, kinds, triage, wires } from "./flows.fixture";
import { getNode } from "./model";
import { removeNode } from "./nodes";
import { openDocument } from "./open";
import { renameNode } from "./renaming";

it("leaves a flow that was built on the canvas as it is", () => {
  expect(openDocument(triage(), kinds)).toEqual({ flow: triage(), repairs: [] });
});

it("lays out a flow without positions: down at the top, to the right in a body, true above false", () => {
  const bare = { ...triage(), nodes: triage().nodes.map((node) => withKey(node, "position", undefined)) };
  const { flow } = openDocument(bare, kinds);
  expect(centre(flow, "output").x).toBe(centre(flow, "start").x);
  expect(centre(flow, "output").y).toBeGreaterThan(centre(flow, "loop").y);
  expect(centre(flow, "branch").x).toBeGreaterThan(centre(flow, "model").x);
  expect(centre(flow, "text").y).toBeLessThan(centre(flow, "text_2").y);
});

it("keeps unknown kinds and keys through edits", () => {
  const { nodes, edges } = triage();
  const stored = {
    tags: ["kept"],
    nodes: [...nodes, { id: "fax", kind: "fax", colour: "red", config: { to: 1 } }],
    edges: [...edges, { from: "fax", port: "sent", to: "output" }],
  };
  const flow = renameNode(removeNode(openDocument(stored, kinds).flow, kinds, "loop"), kinds, "fax", "telex");
  expect(flow.tags).toEqual(["kept"]);
  expect(getNode(flow, "telex")).toMatchObject({ kind: "fax", colour: "red", config: { to: 1 } });
  expect(flow.edges).toContainEqual({ from: "telex", port: "sent", to: "output" });
});

it("repairs what cannot be drawn, and says so", () => {
  const nodes = [
    { id: "a", kind: "loop", parent: "b" },
    { id: "b", kind: "loop", parent: "a" },
    { id: "a", kind: "llm", parent: null, position: null },
  ];
  const edges = [
    { from: "a", to: "gone" },
    { from: "b", port: null, to: "a" },
  ];
  const { flow, repairs } = openDocument({ nodes, edges }, kinds);
  expect(flow.nodes.map(({ id, parent }) => [id, parent])).toEqual(
    ["a", "b", "a_2"].map((id) => [id, undefined]),
  );
  expect(wires(flow)).toEqual(["b>a"]);
  expect(repairs).toHaveLength(4);
});
