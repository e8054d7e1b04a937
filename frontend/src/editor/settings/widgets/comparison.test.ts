import { expect, it } from "vitest";
import type { Name } from "../../../api/types";
import { compute } from "../../document/engine.fixture";
import { type Operator, readComparison, writeComparison } from "./comparison";

/** An operator and what was typed beside it, then values for which it must hold, and values for which it must not. */
const CASES: [Operator, string, unknown[], unknown[]][] = [
  ["is", "1,000", [1000, "1000", "1,000.00"], [1, "n/a"]],
  ["is", "3", [3, "3", "3.0", " 3 "], [4, "three", "", null]],
  ["is", "0", [0, "0"], ["", null, 1]],
  ["is", "7", ["007"], ["70"]],
  ["is", "007", ["007"], ["7"]],
  ["is", "1234567890123456789", ["1234567890123456789"], ["1234567890123456788"]],
  ["is", "Refund", ["refund", "REFUND ", "Refund"], ["refunds", null, 3]],
  ["is", "ΟΔΟΣ", ["οδος", "ΟΔΟΣ"], ["οδο"]],
  ["is", "yes", ["Yes", true], ["no", false]],
  ["is", "true", ["TRUE", true], [false]],
  ["is", "21 Mar 2025", ["2025-03-21"], ["2025-03-22"]],
  ["isNot", "3", [4, "x"], [3, "3"]],
  ["isNot", "card", ["fees"], ["Card"]],
  ["exactly", "Card", ["Card"], ["card"]],
  ["exactly", "1.10", ["1.10"], ["1.1"]],
  ["contains", "Card", ["My CARD broke", ["card", "x"]], ["fees", ["cards"], null]],
  ["contains", "3", [[1, 3], "a3"], [[13]]],
  ["lacks", '$& "}}" \\ FIELD', ["x"], ['a $& "}}" \\ field']],
  ["above", "9.5", [10, "10", "$1,200.50"], [9.5, "9"]],
  ["above", "1,000", [1001, "1,000.50"], [2, "1000"]],
  ["above", "$1,200.50", [1201], [1200.5]],
  ["above", "-1.200,50 €", [-1200], [-1201]],
  ["above", "1'200", [1201], [1200]],
  ["above", "1 200,5", [1201], [1200]],
  ["above", "1,20,000", [120001], [120000]],
  ["below", "12,5", [12], [13]],
  ["below", "25%", [0.2, "24%"], [0.25]],
  ["atMost", "-3", [-3, "(30)"], [0]],
  ["empty", "", ["", " ", null, [], {}], ["x", 0, false, [0]]],
  ["filled", "", ["x", 0], ["", null, []]],
  ["yes", "", [true, "Yes", "TRUE"], [false, "no", "", null]],
  ["no", "", [false, "No"], [true, "yes", ""]],
  ["on", "2025-03-21", ["21 Mar 2025", "2025-03-21 14:05"], ["2025-03-22"]],
  ["before", "2025-03-21", ["20/03/2025", "9 Dec 2024"], ["2025-03-21"]],
  ["after", "2025-03-21", ["1 Apr 2025"], ["2025-03-21 14:05"]],
  ["onOrBefore", "2025-03-21", ["2025-03-21 14:05"], ["22 Mar 2025"]],
  ["onOrAfter", "2025-03-21", ["3/21/2025"], ["3/20/2025"]],
];

function evaluating(condition: string, values: unknown[]) {
  return {
    format: 1,
    nodes: [
      { id: "start", kind: "start" },
      { id: "each", kind: "loop", config: { mode: "linked", items: values } },
      { id: "test", kind: "set", parent: "each", config: { values: { holds: condition } } },
    ],
    edges: [
      { from: "start", to: "each" },
      { from: "each", port: "body", to: "test" },
      { from: "test", to: "each" },
    ],
  };
}

it("writes conditions that the engine decides as they read, whatever the field holds", {
  timeout: 120_000,
}, () => {
  const conditions = CASES.map(([operator, value]) =>
    writeComparison({ field: "item", operator, value }, "any"),
  );
  const runs = compute(
    CASES.map(([, , holding, failing], at) => evaluating(conditions[at], [...holding, ...failing])),
  );
  for (const [at, [, , holding, failing]] of CASES.entries()) {
    const output = [...holding.map(() => ({ holds: true })), ...failing.map(() => ({ holds: false }))];
    expect.soft(runs[at], conditions[at]).toMatchObject({ error: null, output });
  }
});

it("writes a filter's conditions so that an empty cell is dropped, and fails nothing", {
  timeout: 120_000,
}, () => {
  const cases: [Operator, string, Name["type"], unknown][] = [
    ["below", "10", "text", "9"],
    ["before", "2025-03-21", "text", "9 Dec 2024"],
    ["contains", "x", "list", ["x"]],
  ];
  const flows = cases.map(([operator, value, type, cell]) => {
    const comparison = { field: "item.cell", operator, value };
    const condition = writeComparison(comparison, type, true);
    expect(readComparison(condition, true)).toEqual(comparison);
    const config = { items: [{ cell: "" }, { cell }, { cell: null }, {}], if: condition };
    const nodes = [
      { id: "start", kind: "start" },
      { id: "kept", kind: "filter", config },
    ];
    return { format: 1, nodes, edges: [{ from: "start", to: "kept" }] };
  });
  expect(compute(flows).map(({ output, error }) => error ?? output)).toEqual(
    cases.map(([, , , cell]) => [{ cell }]),
  );
});

it.each(CASES)("reads back %s %s", (operator, value) => {
  const comparison = { field: 'item["Zip Code"]', operator, value };
  for (const type of ["any", "text", "list"] as const) {
    expect(readComparison(writeComparison(comparison, type))).toEqual(comparison);
  }
});

it.each([
  ["{{ n | float > 9.5 }}", "above", "9.5"],
  ['{{ n == "Card" }}', "exactly", "Card"],
  ['{{ "x" in n }}', "containsExactly", "x"],
  ["{{ n | length == 0 }}", "empty", ""],
  ["{{ not n }}", "no", ""],
])("shows %s as what it does", (condition, operator, value) => {
  expect(readComparison(condition)).toEqual({ field: "n", operator, value });
});

it.each(["{{ a and b }}", "{{ a == b }}", "{{ true }}", "a", "{{ a > 'x' }}", '{{ a | lower == "X" }}'])(
  "leaves %s to be edited raw",
  (condition) => {
    expect(readComparison(condition)).toBeUndefined();
  },
);
