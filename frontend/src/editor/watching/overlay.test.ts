import { expect, onTestFinished, test, vi } from "vitest";
import { shallow } from "zustand/shallow";
import type { StepSummary, Trail } from "../../api/reports";
import type { Run } from "../../api/types";
import type { FlowDocument } from "../document/model";
import { overlayOf, wireState } from "./overlay";
import { createOverlayStore } from "./store";

const PARENTS = { start: null, each: null, urgent: "each", call: "each", mail: "each" };
const FLOW: FlowDocument = {
  nodes: Object.entries(PARENTS).map(([id, parent]) => ({ id, kind: id, parent: parent ?? undefined })),
  edges: [
    { from: "start", to: "each" },
    { from: "each", port: "body", to: "urgent" },
    { from: "urgent", port: "true", to: "call" },
    { from: "urgent", port: "false", to: "mail" },
    { from: "call", to: "each" },
    { from: "mail", to: "each" },
  ],
};
const NONE = { succeeded: 0, failed: 0, waiting: 0, running: 0, skipped: 0 };

function run(calls = 1, more: Partial<Run> = {}) {
  const nodes = Object.fromEntries(Object.keys(PARENTS).map((id) => [id, { ...NONE, succeeded: 1 }]));
  return {
    status: "running",
    trial: null,
    focus: null,
    outline: Object.entries(PARENTS).map(([id, parent]) => ({ id, parent })),
    nodes: { ...nodes, call: { ...NONE, succeeded: calls }, mail: { ...NONE, skipped: 1 } },
    loops: {},
    ...more,
  } as Run;
}

const summary = (node: string, status: StepSummary["status"], port: string | null = null): StepSummary => {
  return { node, iteration: [0], status, port, value: "" };
};

function trail(status: Trail["items"][number]["status"], ...steps: StepSummary[]): Trail {
  const items = [{ loop: "each", iteration: [0], status, total: 3, value: "" }];
  return { items, steps: [summary("start", "succeeded"), ...steps] };
}

function taken(...shown: Parameters<typeof overlayOf>) {
  const edges = FLOW.edges.filter((edge) => wireState(overlayOf(...shown), FLOW, edge) === "taken");
  return edges.map(({ from, to }) => `${from}>${to}`);
}

test("an item's way leads by the exits that it took, as far as it has come", () => {
  const [chose, skipped] = [summary("urgent", "succeeded", "true"), summary("mail", "skipped")];
  const toCall = ["start>each", "each>urgent", "urgent>call"];
  expect(taken(run(), trail("queued"))).toEqual(["start>each"]);
  expect(taken(run(), trail("running"), [chose, skipped, summary("call", "running")])).toEqual(toCall);
  expect(taken(run(), trail("failed", chose, skipped, summary("call", "failed")))).toEqual(toCall);
  expect(taken(run(), trail("succeeded", chose, summary("call", "succeeded")))).toEqual([
    ...toCall,
    "call>each",
  ]);
  expect(FLOW.edges.map((edge) => wireState(overlayOf(run()), FLOW, edge))).toEqual(Array(6).fill(undefined));
});

test("a card shows the end of a text that is still coming, in whole characters", () => {
  const coming = { ...summary("call", "running"), text: `${"😀".repeat(99)}\nend` };
  const { path } = overlayOf(run(), trail("running"), [coming]);
  expect(path?.results.get("call")?.value).toMatch(/^…(😀)+ end$/u);
});

test("a trial of one step marks none of those that it left out", () => {
  const { stepCounts } = overlayOf(run(1, { focus: { node: "call", item: [0] } }));
  expect([stepCounts.has("call"), stepCounts.has("mail")]).toEqual([true, false]);
});

test("progress reaches the cards once a frame, and differs only for those concerned", () => {
  const frames: (() => void)[] = [];
  vi.stubGlobal("requestAnimationFrame", (draw: () => void) => frames.push(draw));
  onTestFinished(() => void vi.unstubAllGlobals());
  const { state, show } = createOverlayStore();
  state.setState(overlayOf(run()));
  const changed: string[][] = [];
  state.subscribe((now, before) => {
    changed.push(
      Object.keys(PARENTS).filter((id) => !shallow(now.stepCounts.get(id), before.stepCounts.get(id))),
    );
  });
  for (const calls of [2, 3, 4]) show(overlayOf(run(calls)));
  for (const draw of frames) draw();
  expect([changed, state.getState().stepCounts.get("call")?.succeeded]).toEqual([[["call"]], 4]);
});
