import { expect, test } from "vitest";
import { itemQueryOf, parseView, type View, viewSearch } from "./view";

const read = (search: string) => parseView(new URLSearchParams(search));

test("a view survives its URL", () => {
  const view: View = {
    loop: "inner",
    parent: [2, 0],
    state: "failed",
    cause: "a & b",
    search: "größe",
    where: { "item.a": "x", "step.b": [null, 2], "step.c": { like: "y" } },
    sort: "-item.a",
    item: [2, 0, 7],
    row: 1,
  };
  expect(read(viewSearch(view))).toEqual(view);
});

test("the URL counts items from 1, as the page does", () => {
  expect(viewSearch({ item: [1859], row: 1859 })).toBe("?item=1860");
  expect(read("?item=1860")).toEqual({ item: [1859], row: 1859 });
});

test("a mangled URL shows the plain view", () => {
  expect(read('?item=0&parent=a.b&state=odd&row=4&where={"a":1}')).toEqual({});
});

test("the queued filter finds the items that an ended run never reached", () => {
  expect(itemQueryOf({ loop: "each" }, { state: "queued" }, false).status).toBe("queued");
  expect(itemQueryOf({ loop: "each" }, { state: "queued" }, true).status).toBe("not_run");
});
