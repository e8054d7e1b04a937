import { expect, test } from "vitest";
import { describeCounts, describeReserve, type Provider, restOf } from "./providerWait";

const HELD = { requests: 4000, finished: 1000, failed: 2, reserved: 8, reserved_tokens: 250_000 } as Provider;

test("finishing now is estimated for all that the provider has not answered", () => {
  expect(describeCounts(HELD)).toBe("1,000 of 4,000 requests finished, 2 failed");
  expect(restOf(HELD)).toEqual({ open: 3000, cost: 6 });
  expect(restOf({ ...HELD, requests: 0 })).toEqual({ open: 0, cost: null });
});

test("an unknown price is never shown as free", () => {
  expect(describeReserve(HELD)).toBe("About $8.00 reserved");
  expect(describeReserve({ ...HELD, reserved: null })).toBe("About 250K tokens reserved");
  expect(restOf({ ...HELD, reserved: null }).cost).toBeNull();
});
