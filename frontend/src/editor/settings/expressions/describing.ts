import type { Name } from "../../../api/types";
import { formatPlural } from "../../../ui/format";
import { isColumn } from "../useScope";

const TYPES: Record<Name["type"], string> = {
  text: "text",
  number: "a number",
  boolean: "yes or no",
  list: "a list",
  object: "fields",
  any: "",
};

/** The item's own columns go by their bare names. */
export function shortName(name: Name): string {
  return isColumn(name) && name.expression.startsWith("item") ? name.label : name.expression;
}

/** Its value for the chosen item, or else as much as is known of it. */
export function describeValue({ type, origin, length, sample }: Name): string {
  if (origin === "secret") return "a secret";
  if (sample !== null) return sample.trim() ? sample.replace(/\s+/g, " ") : "empty";
  return length === null ? TYPES[type] : formatPlural(length, "item");
}
