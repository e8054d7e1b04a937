import { expect, test } from "vitest";
import { type Filters, PAGE_SIZE, queryFor, readFilters, writeFilters } from "./filters";

test("filters and the page survive the address", () => {
  const flow = "0a1b2c3d-0000-4000-8000-00000000abcd";
  const filters: Filters = { flow, status: "failed", kind: "full", from: "2026-02-28", to: "2026-03-01" };
  expect(readFilters(writeFilters(filters, 2 * PAGE_SIZE))).toEqual({ filters, offset: 2 * PAGE_SIZE });
});

test("what is not understood in an address filters nothing", () => {
  const params = new URLSearchParams("flow=1&status=skipped&kind=x&from=2026-02-30&to=2026-13-01&page=0");
  expect(readFilters(params)).toEqual({ filters: {}, offset: 0 });
});

test("one day reaches from the reader's midnight to their next", () => {
  expect(queryFor({ kind: "full", from: "2026-12-31", to: "2026-12-31" })).toEqual({
    trial: false,
    since: new Date(2026, 11, 31).toISOString(),
    before: new Date(2027, 0, 1).toISOString(),
  });
});
