import { expect, test } from "vitest";
import type { Run } from "../../api/types";
import { viewOfItem } from "./viewOfItem";

const PARENTS = { first: null, inFirst: "first", second: null, inSecond: "second" };
const outline = Object.entries(PARENTS).map(([id, parent]) => ({ id, parent }));
const run = { outline, loops: PARENTS } as unknown as Run;
const loop = (wanted: string) => run.outline.find(({ id }) => id === wanted);

test("going in or out keeps to the loop that is on show", () => {
  expect(viewOfItem(run, loop("second"), [4, 1])).toEqual({ loop: "inSecond", parent: [4], item: [4, 1] });
  expect(viewOfItem(run, loop("inSecond"), [5])).toEqual({ loop: "second", parent: [], item: [5] });
});
