import fc from "fast-check";
import { expect, test } from "vitest";
import { LETTERS } from "../map/cells";
import { applyToCells, type Change, touchesPage } from "./messages";

const done = (loop: string, ...iteration: number[]): Change => ({ loop, iteration, status: "succeeded" });

test("old cells plus changes equal fresh cells", () => {
  const change = fc.tuple(fc.nat(19), fc.constantFrom(...(Object.keys(LETTERS) as Change["status"][])));
  fc.assert(
    fc.property(fc.array(change, { maxLength: 40 }), (changes) => {
      const fresh = Array(20).fill("q");
      for (const [index, status] of changes) fresh[index] = LETTERS[status];
      const sent = changes.map(([index, status]) => ({ loop: "each", iteration: [index], status }));
      expect(applyToCells("q".repeat(20), { loop: "each" }, sent)).toBe(fresh.join(""));
    }),
    { seed: 1 },
  );
});

test("other loops and other passes leave a map alone", () => {
  const changes = [done("outer", 0), done("inner", 1, 0), done("inner", 2, 1)];
  expect(applyToCells("qqq", { loop: "inner", parent: "2" }, changes)).toBe("qsq");
});

test("a change with no known place asks for the map again", () => {
  expect(applyToCells("qq", { loop: "each" }, [done("each", 2)])).toBeNull();
  expect(applyToCells("qqqq", { loop: "inner" }, [done("inner", 1, 0)])).toBeNull();
});

test("a page is fetched again only for changes that can reach it", () => {
  const page = { loop: "each", offset: 50, limit: 50 };
  expect(touchesPage(page, [done("each", 99)])).toBe(true);
  expect(touchesPage(page, [done("each", 49), done("each", 100), done("other", 60)])).toBe(false);
  expect(touchesPage({ ...page, status: "failed" }, [done("each", 4000)])).toBe(true);
});
