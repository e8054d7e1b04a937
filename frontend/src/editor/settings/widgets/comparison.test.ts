import { expect, it } from "vitest";
import { type Comparison, readComparison, writeComparison } from "./comparison";

it.each<[Comparison, "text" | "number" | "boolean", string]>([
  [{ field: "item.total", operator: "above", value: 9.5 }, "text", "{{ item.total | float > 9.5 }}"],
  [{ field: "rate.score", operator: "atMost", value: -3 }, "number", "{{ rate.score <= -3 }}"],
  [{ field: "loop_index", operator: "is", value: 0 }, "number", "{{ loop_index == 0 }}"],
  [{ field: 'item["Zip Code"]', operator: "is", value: "007" }, "text", '{{ item["Zip Code"] == "007" }}'],
  [
    { field: "a", operator: "lacks", value: '$& "}}" \\ FIELD' },
    "text",
    '{{ "$& \\"}}\\" \\\\ FIELD" not in a }}',
  ],
  [{ field: "a", operator: "empty", value: "" }, "text", "{{ a | length == 0 }}"],
  [{ field: "model.urgent", operator: "no", value: "" }, "boolean", "{{ not model.urgent }}"],
])("writes %j and reads it back", (comparison, type, condition) => {
  expect(writeComparison(comparison, type)).toBe(condition);
  expect(readComparison(condition)).toEqual(comparison);
});

it.each(["{{ a and b }}", "{{ a == b }}", "{{ true }}", "a", "{{ a > 'x' }}"])(
  "leaves %s to be edited raw",
  (condition) => {
    expect(readComparison(condition)).toBeUndefined();
  },
);
