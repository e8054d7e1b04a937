import { expect, test } from "vitest";
import { declaredInputs, likeliestColumns } from "./mapping";

test("an input takes the column of its own name before one that is only like it", () => {
  const inputs = declaredInputs({
    first_name: { type: "text" },
    city: { type: "text" },
    age: { type: "number" },
  });
  const columns = likeliestColumns(inputs, ["First Name", "City", "city", "Born"]);
  expect(Object.fromEntries(columns)).toEqual({ first_name: "First Name", city: "city" });
});

test("a default of null or empty text is still a default", () => {
  const inputs = declaredInputs({
    a: { type: "any", default: null },
    b: { type: "text", default: "" },
    c: { type: "text" },
  });
  expect(inputs.map(({ fallback }) => fallback)).toEqual(["null", '""', undefined]);
});
