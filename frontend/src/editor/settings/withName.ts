import { asObject, asText, isObject, type Json } from "../../api/json";
import type { Name } from "../../api/types";
import { template } from "../document/expressions";
import type { Field } from "./fields";
import { comparing, readComparison } from "./widgets/comparison";
import { unusedName } from "./widgets/widget";

/** A setting's value once a name has been dropped on it. */
export function withName({ widget }: Field, value: Json | undefined, name: Name): Json {
  const expression = template(name.expression);
  if (widget === "condition") return comparing(name, readComparison(value));
  if (widget === "text" || widget === "line") return asText(value) + expression;
  if ((widget !== "values" && widget !== "pairs") || (value && !isObject(value))) return expression;
  const last = name.label.split(".").at(-1) ?? "";
  const stem = last.replace(/[^\p{L}\p{N}_]+/gu, "_").replace(/^[\p{N}_]+|_+$/gu, "") || "name";
  return { ...asObject(value), [unusedName(stem, Object.keys(asObject(value)))]: expression };
}
