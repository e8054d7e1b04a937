import { expect, test } from "vitest";
import { sharedOptions } from "./sharedOptions";

const shared = (...lists: string[][]) => sharedOptions(lists.map((options) => ({ options })));

test("only what every question accepts is offered", () => {
  expect(shared(["yes", "no", "later"], ["no", "yes"])).toEqual(["yes", "no"]);
  expect(shared(["yes"], ["no"])).toEqual([]);
});

test("free text accepts anything", () => {
  expect(shared([], ["yes"])).toEqual(["yes"]);
  expect(shared([], [])).toBeNull();
});
