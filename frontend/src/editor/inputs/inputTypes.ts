import { isObject, type Json } from "../../api/json";
import { type Reading, readJson, readJsonNumber } from "../forms/typedText";

export const INPUT_TYPES = [
  { value: "list", label: "List" },
  { value: "text", label: "Text" },
  { value: "number", label: "Number" },
  { value: "boolean", label: "Yes or no" },
  { value: "object", label: "Object" },
  { value: "any", label: "Anything" },
];

const YES_NO = new Map([
  ["yes", true],
  ["true", true],
  ["no", false],
  ["false", false],
]);

/** What text typed for an input of this type means. */
export function readInputValue(type: Json | undefined, text: string): Reading<Json | undefined> {
  if (type === "text") return { value: text };
  if (type === "number") return readJsonNumber(text);
  if (type === "boolean") {
    const value = YES_NO.get(text.trim().toLowerCase());
    return value === undefined ? { refusal: "Enter yes or no." } : { value };
  }
  const json = readJson(text);
  const value = "value" in json ? json.value : undefined;
  if (type === "list")
    return Array.isArray(value) ? json : { refusal: 'Enter a JSON list, such as ["a", "b"].' };
  if (type === "object")
    return isObject(value) ? json : { refusal: 'Enter a JSON object, such as {"a": 1}.' };
  return { value: value === undefined ? text : value };
}
