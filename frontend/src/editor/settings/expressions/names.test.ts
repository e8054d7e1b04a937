import { expect, it } from "vitest";
import type { Name } from "../../../api/types";
import { rowFields } from "./names";

const name = (expression: string, label: string, type: Name["type"], origin: Name["origin"] = "item") =>
  ({ expression, label, type, origin }) as Name;

it("offers a row's columns by their plain names, and no list from outside the row", () => {
  const names = [
    name("loop_errors", "loop_errors", "list", "loop"),
    name("limit", "limit", "number", "input"),
    name("item.tags", "tags", "list"),
    name('item["Amount €"]', "Amount €", "number"),
    name("item.limit", "limit", "number"),
    name("item", "item", "object"),
  ];
  expect(rowFields(names).map(({ label }) => label)).toEqual(["Amount €", "item.limit", "tags", "limit"]);
});
