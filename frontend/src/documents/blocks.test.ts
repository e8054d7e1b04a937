import { expect, test } from "vitest";
import { blocksOf } from "./blocks";

test("headings and tables are picked out, and everything else stays as written", () => {
  const lines = [
    "# Order",
    "",
    "3. 2*3*4 <b>",
    "| no table |",
    "",
    "| A | B\\|C |",
    "| --- | :-: |",
    "| - | - |",
    "End",
  ];
  expect(blocksOf(lines.join("\n"))).toEqual([
    { heading: "Order" },
    { text: "3. 2*3*4 <b>\n| no table |" },
    {
      rows: [
        ["A", "B|C"],
        ["-", "-"],
      ],
    },
    { text: "End" },
  ]);
});
