import { expect, test } from "vitest";
import type { OutlineNode, TableRow } from "../../api/types";
import { NO_CHOICES } from "../../execution/columnChoices";
import { arranged, moved, orderOf } from "./arrangement";
import { type Column, cellsOf } from "./columns";

function column(key: string, more: Partial<Column> = {}): Column {
  const id = /^step\.(\w+)/.exec(key)?.[1];
  return { key, name: key, node: id ? ({ id } as OutlineNode) : undefined, width: 0, filled: true, ...more };
}

test("lines stand where their list does, and a column that came later stands last", () => {
  const columns = [
    column("item.new"),
    column("item.a"),
    column("item.l.x", { inLine: "field", list: "item.l" }),
  ];
  const choices = {
    ...NO_CHOICES,
    order: ["item.l", "item.a"],
    shown: { "item.a": true },
    hide_others: true,
  };
  expect(arranged(columns, choices).map(({ key, isShown }) => [key, isShown])).toEqual([
    ["item.l.x", true],
    ["item.a", true],
    ["item.new", false],
  ]);
});

test("moving a column keeps the places of those that this run lacks", () => {
  const columns = moved([column("item.a"), column("item.b")], 1, 0);
  expect(orderOf(columns, ["step.x", "item.a", "step.y", "item.b"])).toEqual([
    "step.x",
    "item.b",
    "item.a",
    "step.y",
  ]);
});

test("a failure covers only its own step's columns, and shows even if those are hidden", () => {
  const stops = [{ node: "ask", status: "failed", cause: "refused" }];
  const row = {
    status: "failed",
    error: "It refused.",
    cells: { "item.a": "A" },
    files: [],
    fallbacks: [],
    stops,
  };
  const texts = (...keys: string[]) =>
    cellsOf(
      keys.map((key) => column(key)),
      row as unknown as TableRow,
    ).map(({ text, span = 1 }) => `${text}:${span}`);
  expect(texts("step.ask.x", "item.a", "step.ask.y", "step.ask.z")).toEqual([
    "Refused:1",
    "A:1",
    "Refused:2",
  ]);
  expect(texts("item.a", "step.say")).toEqual(["A:1", "It refused.:1"]);
});
