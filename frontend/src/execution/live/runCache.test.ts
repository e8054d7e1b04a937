import { QueryClient, QueryObserver } from "@tanstack/react-query";
import fc from "fast-check";
import { beforeEach, expect, test, vi } from "vitest";
import type { Run } from "../../api/types";
import type { Change, RunMessage } from "./messages";
import { runCache } from "./runCache";
import type { QueryParams } from "./staleness";

const TOTAL = 12;
const PAGE = { loop: "each", offset: 4, limit: 4 };

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal("document", { hidden: false });
  return () => void vi.useRealTimers().unstubAllGlobals();
});

/** A run, a page that shows parts of it, and between them answers that take `delay()` to arrive. */
function watched(delay = () => 5) {
  const statuses: Change["status"][] = Array(TOTAL).fill("queued");
  const count = (status: string) => statuses.filter((each) => each === status).length;
  let seq = 1;
  const state = () => {
    const each = { total: TOTAL, succeeded: count("succeeded"), failed: count("failed"), waiting: 0 };
    return { seq, status: "running", loops: { each }, nodes: {}, outline: [] } as unknown as Run;
  };
  const parts: Record<string, [key: [string, QueryParams?], read: () => unknown]> = {
    summary: [["summary"], () => state()],
    map: [["map", { loop: "each" }], () => statuses.join()],
    page: [["rows", PAGE], () => statuses.slice(4, 8)],
    filtered: [["rows", { ...PAGE, offset: 0, status: "failed" }], () => statuses.indexOf("failed")],
    drawer: [["rows", { loop: "each", iteration: [9] }], () => statuses[9]],
    failures: [["failures", { loop: "each" }], () => count("failed")],
    trail: [["trail", { item: [2] }], () => statuses[2]],
  };

  const client = new QueryClient();
  const fetched: string[] = [];
  const observers = Object.entries(parts).map(([name, [key, read]]) => {
    const queryKey = ["run", "id", ...key];
    const queryFn = () => {
      const answer = read();
      fetched.push(name);
      return new Promise((resolve) => setTimeout(resolve, delay(), answer));
    };
    const observer = new QueryObserver(client, {
      queryKey,
      queryFn,
      initialData: read(),
      staleTime: Infinity,
    });
    observer.subscribe(() => {});
    return observer;
  });
  const cache = runCache(client, "id");
  const shown = () => observers.map((observer) => observer.getCurrentResult().data);

  function change(index: number, status: Change["status"], how: "told" | "overflow" | "lost" = "told") {
    statuses[index] = status;
    seq++;
    const iterations = how === "told" ? [{ loop: "each", iteration: [index], status }] : [];
    const message: RunMessage = { ...state(), iterations, overflow: how === "overflow", in_flight: [] };
    if (how !== "lost") cache.receive(message);
  }

  const fresh = () => Object.values(parts).map(([, read]) => read());
  return { change, shown, fresh, fetched, refreshAll: cache.refreshAll };
}

test("old state plus messages equals fresh state, however slowly the answers come", async () => {
  const event = fc.record({
    index: fc.nat(TOTAL - 1),
    status: fc.constantFrom<Change["status"]>("queued", "running", "succeeded", "failed"),
    how: fc.constantFrom("told" as const, "told" as const, "overflow" as const, "lost" as const),
    polls: fc.boolean(),
    pause: fc.nat(300),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(event, { maxLength: 25 }),
      fc.infiniteStream(fc.nat(600)),
      async (events, delays) => {
        const run = watched(() => delays.next().value);
        let seen = 0;
        for (const { index, status, how, polls, pause } of events) {
          run.change(index, status, how);
          // A socket that has lost messages begins again with a snapshot.
          if (how === "lost") run.change(index, status, "overflow");
          if (polls) run.refreshAll();
          await vi.advanceTimersByTimeAsync(pause);
          const { seq } = run.shown()[0] as Run;
          expect(seq).toBeGreaterThan(seen);
          seen = seq;
        }
        await vi.advanceTimersByTimeAsync(20_000);
        expect(run.shown()).toEqual(run.fresh());
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

test("only what a change can reach is fetched again", async () => {
  const run = watched();
  run.change(0, "succeeded");
  await vi.advanceTimersByTimeAsync(1000);
  expect(run.fetched.splice(0)).toEqual(["map", "filtered"]);
  run.change(5, "failed");
  await vi.advanceTimersByTimeAsync(1000);
  expect(run.fetched).toEqual(["map", "page", "filtered", "failures"]);
});

test("a hidden tab keeps its counts and fetches nothing", async () => {
  vi.stubGlobal("document", { hidden: true });
  const run = watched();
  run.change(5, "failed");
  await vi.advanceTimersByTimeAsync(1000);
  expect([run.shown()[0], run.fetched]).toEqual([run.fresh()[0], []]);
});
