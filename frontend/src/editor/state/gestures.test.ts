import fc from "fast-check";
import { expect, it } from "vitest";
import {
  BODY,
  downstream,
  edgeFrom,
  edgeKey,
  exitsOf,
  isBackEdge,
  isEntry,
  isForward,
} from "../document/edges";
import { centre, drop, kinds, onlyStart, triage } from "../document/flows.fixture";
import { BODY_PADDING, boxOf, end } from "../document/geometry";
import { landingBySelection, landingRefusal, loopAt } from "../document/landing";
import { tidy } from "../document/layout";
import { type FlowDocument, findNode, getNode, isLoop, type KindRules, nodesIn } from "../document/model";
import { freshName, renameNode } from "../document/names";
import {
  addNode,
  landingOfMove,
  moveNode,
  newNode,
  removalRefusal,
  removeNode,
  resizeLoop,
} from "../document/nodes";
import { setSettings } from "../document/settings";
import { connect, disconnect, disconnectRefusal, wireRefusal } from "../document/wires";
import { createEditorStore } from "./store";

const offset = fc.integer({ min: -260, max: 260 });
const gesture = fc.record({
  action: fc.constantFrom(
    ...([
      "drop",
      "drop",
      "add",
      "move",
      "move",
      "wire",
      "wire",
      "cut",
      "remove",
      "cases",
      "rename",
      "resize",
      "tidy",
    ] as const),
  ),
  kind: fc.constantFrom("loop", "loop", "llm", "branch", "switch", "template", "output"),
  first: fc.nat(),
  second: fc.nat(),
  x: offset,
  y: offset,
  cases: fc.subarray(["a", "b", "c", "body", "default"]),
});
type Gesture = typeof gesture extends fc.Arbitrary<infer Value> ? Value : never;

function pick<T>(from: T[], index: number): T {
  return from[index % from.length] as T;
}

/** Does what the canvas would: nothing, where it would refuse. */
function perform(flow: FlowDocument, { action, kind, first, second, x, y, cases }: Gesture): FlowDocument {
  const [node, other] = [pick(flow.nodes, first), pick(flow.nodes, second)];
  const point = { x: centre(flow, other.id).x + x, y: centre(flow, other.id).y + y };
  const added = newNode(flow, kinds.get(kind) as KindRules);
  switch (action) {
    case "drop":
      return landingRefusal(flow, kinds, added, loopAt(flow, point)) ? flow : drop(flow, kind, point);
    case "add":
      return addNode(flow, kinds, added, landingBySelection(flow, kinds, added, x > -200 ? node : undefined));
    case "move": {
      const landing = landingOfMove(flow, kinds, node.id, point);
      return landingRefusal(flow, kinds, node, landing?.parent)
        ? flow
        : moveNode(flow, kinds, node.id, point, landing);
    }
    case "wire": {
      const exits = [...exitsOf(kinds, node), ...(isLoop(node) ? [{ from: node.id, port: BODY }] : [])];
      const edge = exits.length ? edgeFrom(pick(exits, second), other.id) : undefined;
      return !edge || wireRefusal(flow, edge) ? flow : connect(flow, kinds, edge);
    }
    case "cut": {
      const edge = pick(flow.edges, first);
      return !edge || disconnectRefusal(flow, edge) ? flow : disconnect(flow, kinds, edge);
    }
    case "remove":
      return removalRefusal(flow, node) ? flow : removeNode(flow, kinds, node.id);
    case "cases":
      return node.kind === "switch" ? setSettings(flow, kinds, node.id, { cases }) : flow;
    case "rename":
      return renameNode(flow, node.id, freshName(flow, "step"));
    case "resize":
      return isLoop(node) ? resizeLoop(flow, kinds, node.id, { width: 600 + x, height: 300 + y }) : flow;
    case "tidy":
      return tidy(flow, kinds);
  }
}

function faults(flow: FlowDocument): string[] {
  const found: string[] = [];
  const check = (holds: boolean, fault: string) => holds || found.push(fault);
  check(new Set(flow.nodes.map((node) => node.id)).size === flow.nodes.length, "duplicate id");
  check(new Set(flow.edges.map(edgeKey)).size === flow.edges.length, "duplicate edge");
  for (const edge of flow.edges) {
    const [from, to, name] = [getNode(flow, edge.from), getNode(flow, edge.to), edgeKey(edge)];
    check(to.kind !== "start", `${name} enters Start`);
    if (isEntry(flow, edge)) continue;
    check(
      exitsOf(kinds, from).some((exit) => exit.port === edge.port),
      `${name} has no such port`,
    );
    check(isForward(flow, edge) || isBackEdge(flow, edge), `${name} crosses a loop`);
    check(!isForward(flow, edge) || !downstream(flow, to.id).has(from.id), `${name} is in a cycle`);
  }
  for (const node of flow.nodes) {
    const box = boxOf(node);
    for (const other of nodesIn(flow, node.parent)
      .filter((other) => other !== node)
      .map(boxOf)) {
      const apart = (["x", "y"] as const).some(
        (axis) => end(box, axis) <= other[axis] || end(other, axis) <= box[axis],
      );
      check(apart, `${node.id} covers a node`);
    }
    const loop = findNode(flow, node.parent);
    if (node.parent === undefined) continue;
    if (!loop || !isLoop(loop)) return [`${node.id} is in no loop`];
    const entered = flow.edges.some((edge) => isEntry(flow, edge) && downstream(flow, edge.to).has(node.id));
    const returns = flow.edges.some(
      (edge) => isBackEdge(flow, edge) && downstream(flow, node.id).has(edge.from),
    );
    const inside =
      box.x >= BODY_PADDING.left && end(box, "x") < boxOf(loop).width && end(box, "y") < boxOf(loop).height;
    check(entered, `${node.id} has no way in`);
    check(returns, `${node.id} has no way back`);
    check(inside, `${node.id} sticks out of its loop`);
    check(!kinds.get(node.kind)?.top_level_only, `${node.id} belongs at the top level`);
  }
  return found;
}

it("leaves the loops' structure valid after any gestures, and undoes them all exactly", {
  timeout: 60_000,
}, () => {
  const starts = fc.constantFrom(onlyStart, triage());
  const property = fc.property(
    starts,
    fc.array(gesture, { maxLength: 40, size: "max" }),
    (flow, gestures) => {
      const original = JSON.stringify(flow);
      const store = createEditorStore({ flow, unfinished: [] });
      for (const one of gestures) {
        store.edit((current) => perform(current, one));
        expect(faults(store.state.getState().flow)).toEqual([]);
      }
      for (const _ of gestures) store.undo();
      expect(JSON.stringify(store.state.getState().flow)).toBe(original);
    },
  );
  fc.assert(property, { seed: 20_260_101, numRuns: 300 });
});
