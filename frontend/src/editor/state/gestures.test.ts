import fc from "fast-check";
import { expect, it } from "vitest";
import { clipOf } from "../document/clips";
import { readClip } from "../document/clipText";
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
import { below, centre, chain, drop, kinds, onlyStart, triage } from "../document/flows.fixture";
import { BODY_PADDING, boxOf, end, openSize } from "../document/geometry";
import { tidy } from "../document/layout";
import { fitLoop, resizeLoop } from "../document/loops";
import {
  enclosingLoops,
  type FlowDocument,
  findNode,
  getNode,
  idsOf,
  isLoop,
  nodesIn,
} from "../document/model";
import { placementOfMove } from "../document/moving";
import { freshName } from "../document/names";
import { setSettings } from "../document/settings";
import { addNoteAt, chooseStep } from "./adding";
import type { Diagram } from "./editor";
import { currentFlow, drawWire, move, remove, removeWire, toggleCollapsed } from "./gestures";
import { renameStep } from "./renames";
import { duplicateSelection, pasteClip, unwrapLoop, wrapSteps } from "./reshaping";
import { chooseMove, chooseWire } from "./rewiring";
import { createEditorStore, selectionOf } from "./store";

const ACTIONS = [
  ...[
    "drop",
    "drop",
    "add",
    "move",
    "move",
    "moveTo",
    "wire",
    "wire",
    "wireTo",
    "cut",
    "remove",
    "cases",
    "rename",
  ],
  ...["resize", "fit", "tidy", "paste", "paste", "duplicate", "wrap", "wrap", "unwrap", "collapse", "note"],
] as const;
const offset = fc.integer({ min: -260, max: 260 });
const gesture = fc.record({
  action: fc.constantFrom(...ACTIONS),
  kind: fc.constantFrom("loop", "loop", "llm", "branch", "switch", "template", "output"),
  first: fc.noBias(fc.nat()),
  second: fc.noBias(fc.nat()),
  others: fc.array(fc.noBias(fc.nat()), { maxLength: 3 }),
  x: offset,
  y: offset,
  cases: fc.subarray(["a", "b", "c", "body", "default"]),
});
type Gesture = typeof gesture extends fc.Arbitrary<infer Value> ? Value : never;

function pick<T>(from: T[], index: number): T | undefined {
  return from[index % from.length];
}

function boardOf(flow: FlowDocument): Diagram {
  const offered = [...kinds.values()].map((kind) => ({
    ...kind,
    group: kind.name === "start" ? null : "All",
  }));
  const store = createEditorStore({ flow });
  return { canEdit: true, catalogue: { kinds: offered }, kinds, store } as Diagram;
}

function perform(diagram: Diagram, { action, kind, first, second, others, x, y, cases }: Gesture): void {
  const { store } = diagram;
  const flow = currentFlow(diagram);
  const [node, other] = [pick(flow.nodes, first), pick(flow.nodes, second)];
  const loop = pick(flow.nodes.filter(isLoop), first);
  // Mostly of one level, since little can be done with a selection that spans several.
  const near = y > 150 ? [...flow.nodes, ...(flow.notes ?? [])] : nodesIn(flow, node.parent);
  const ids = [...new Set(idsOf([node, ...others.map((index) => pick(near, index))]))];
  const point = { x: centre(flow, other.id).x + x, y: centre(flow, other.id).y + y };
  const answer = (choose) => {
    const choices = store.state.getState().choosing?.choices ?? [];
    store.choose(undefined);
    choose(choices)?.pick();
  };
  store.select(selectionOf(flow, ids));
  const acts = {
    drop() {
      chooseStep(diagram, { canvas: point });
      answer((choices) => choices.find(({ key }) => key === kind));
    },
    add() {
      if (x < -100 && flow.edges.length) store.select({ edge: edgeKey(pick(flow.edges, first)) });
      chooseStep(diagram);
      answer((choices) => choices.find(({ key }) => key === kind));
    },
    move: () => move(diagram, ids, { x, y }, placementOfMove(flow, kinds, ids, point)),
    moveTo() {
      if (!ids.includes("start")) chooseMove(diagram, ids);
      answer((choices) => pick(choices, second));
    },
    wire() {
      const exit = pick(
        [...exitsOf(kinds, node), ...(isLoop(node) ? [{ from: node.id, port: BODY }] : [])],
        second,
      );
      if (exit) drawWire(diagram, edgeFrom(exit, other.id));
    },
    wireTo() {
      chooseWire(diagram, node);
      answer((choices) => pick(choices, second));
    },
    cut: () => flow.edges.length && removeWire(diagram, pick(flow.edges, first)),
    remove: () => remove(diagram, ids),
    cases: () => node.kind === "switch" && store.edit(() => setSettings(flow, kinds, node.id, { cases })),
    rename: () => node.kind !== "start" && renameStep(diagram, node.id, freshName(flow, "step")),
    resize: () =>
      loop && store.edit(() => resizeLoop(flow, kinds, loop.id, { width: 600 + x, height: 300 + y })),
    fit: () => loop && store.edit(() => fitLoop(flow, kinds, loop.id)),
    tidy: () => store.edit(() => tidy(flow, kinds)),
    paste() {
      const read = readClip(JSON.stringify(clipOf(flow, ids)), kinds);
      if (node.kind !== "start") expect(read).toHaveProperty("clip");
      if (read.clip) pasteClip(diagram, read.clip, x > -100 ? point : undefined);
    },
    duplicate: () => duplicateSelection(diagram),
    wrap: () => wrapSteps(diagram, ids),
    unwrap: () => loop && unwrapLoop(diagram, loop.id),
    collapse: () => loop && toggleCollapsed(diagram, loop.id),
    note: () => addNoteAt(diagram, x > 0 ? point : undefined),
  };
  acts[action]();
}

function faults(flow: FlowDocument): string[] {
  const found: string[] = [];
  const check = (holds: boolean, fault: string) => holds || found.push(fault);
  const ids = idsOf([...flow.nodes, ...(flow.notes ?? [])]);
  check(new Set(ids).size === ids.length, "duplicate id");
  check(flow.nodes.filter(({ kind }) => kind === "start").length === 1, "not one Start");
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
      box.x >= BODY_PADDING.left &&
      end(box, "x") < openSize(loop).width &&
      end(box, "y") < openSize(loop).height;
    check(enclosingLoops(flow, node).length + Number(isLoop(node)) <= 8, `${node.id} is too deep`);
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
  const effective = new Set<string>();
  const starts = fc.constantFrom(onlyStart, triage(), chain());
  const property = fc.property(
    starts,
    fc.array(gesture, { maxLength: 40, size: "max" }),
    (flow, gestures) => {
      const diagram = boardOf(flow);
      const past: string[] = [];
      for (const one of gestures) {
        const [before, text] = [currentFlow(diagram), JSON.stringify(currentFlow(diagram))];
        perform(diagram, one);
        expect(faults(currentFlow(diagram))).toEqual([]);
        if (currentFlow(diagram) === before) continue;
        past.push(text);
        effective.add(one.action);
      }
      const last = JSON.stringify(currentFlow(diagram));
      for (const text of past.toReversed()) {
        diagram.store.undo();
        expect(JSON.stringify(currentFlow(diagram))).toBe(text);
      }
      for (const _ of past) diagram.store.redo();
      expect(JSON.stringify(currentFlow(diagram))).toBe(last);
    },
  );
  fc.assert(property, { seed: 20_260_101, numRuns: 100 });
  expect(effective).toEqual(new Set(ACTIONS));
});

it("keeps a reader of results by position on its steps when one is cut and pasted elsewhere", () => {
  const reading = setSettings(drop(chain(), "output", below(chain(), "loop")), kinds, "output", {
    value: '{{ loop[0]["0"] }} {{ loop[0]["2"] }}',
  });
  const diagram = {
    kinds,
    canEdit: true,
    store: createEditorStore({ flow: reading }),
  } as Diagram;
  const read = () => getNode(currentFlow(diagram), "output").config.value;
  remove(diagram, ["text"]);
  expect(read()).toBe('{{ loop[0]["text"] }} {{ loop[0]["1"] }}');
  diagram.store.select({ node: "text_3" });
  pasteClip(diagram, clipOf(reading, ["text"]), undefined, true);
  expect(read()).toBe('{{ loop[0]["2"] }} {{ loop[0]["1"] }}');
});
