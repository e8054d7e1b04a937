// A form holds its fields as they are typed, so a number may be half-written text. The server alone says what fits.
import {
  asObject,
  asText,
  exactNumber,
  isObject,
  type Json,
  type JsonObject,
  parseJson,
  sameJson,
  textsIn,
  writeJson,
} from "../../api/json";
import type { Ask } from "../../api/types";
import type { Drafts } from "../../asks/drafts";

/** A schema may refer to itself. */
const DEEPEST = 4;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$/i;

export type FormField = { description?: string; mayBeEmpty: boolean; isRequired: boolean } & (
  | { type: "text" | "date" | "number" | "boolean" | "json" }
  | { type: "choice"; choices: Json[] }
  | { type: "list"; entry: FormField }
  | { type: "group"; fields: [string, FormField][] }
);

/** What a `$ref` names, or the one kind of value that an `anyOf` allows beside null. */
function resolved(written: JsonObject, root: JsonObject): JsonObject {
  const arms = Array.isArray(written.anyOf) ? written.anyOf.map(asObject) : [];
  const others = arms.filter(({ type }) => type !== "null");
  const own = others.length === 1 ? { ...others[0], ...written } : written;
  const [start, ...keys] = asText(own.$ref).split("/");
  return start === "#" ? { ...keys.reduce((part, key) => asObject(part[key]), root), ...own } : own;
}

function fieldOf(written: JsonObject, root: JsonObject, isRequired: boolean, depth: number): FormField {
  const schema = resolved(written, root);
  const { enum: choices, properties, anyOf } = schema;
  const types = textsIn([schema.type].flat());
  const mayBeEmpty = Array.isArray(choices)
    ? choices.includes(null)
    : types.includes("null") || [anyOf].flat().some((arm) => asObject(arm).type === "null");
  const base = { description: asText(schema.description) || undefined, mayBeEmpty, isRequired };
  const type = types.filter((each) => each !== "null").join();
  if (Array.isArray(choices))
    return { ...base, type: "choice", choices: choices.filter((each) => each !== null) };
  if (type === "string") return { ...base, type: schema.format === "date" ? "date" : "text" };
  if (type === "number" || type === "integer") return { ...base, type: "number" };
  if (type === "boolean") return { ...base, type };
  if (depth < DEEPEST && type === "array" && isObject(schema.items))
    return { ...base, type: "list", entry: fieldOf(schema.items, root, true, depth + 1) };
  if (depth >= DEEPEST || !isObject(properties)) return { ...base, type: "json" };
  const fields = Object.entries(properties).map(([name, inner]): [string, FormField] => [
    name,
    fieldOf(asObject(inner), root, textsIn(schema.required).includes(name), depth + 1),
  ]);
  return { ...base, type: "group", fields };
}

export function formOf(schema: unknown): FormField {
  return fieldOf(asObject(schema), asObject(schema), true, 0);
}

/** A field may be called "constructor". */
export function valueIn(holder: unknown, name: string): Json | undefined {
  return isObject(holder) && Object.hasOwn(holder, name) ? holder[name] : undefined;
}

type Convert = (field: FormField, value: Json | undefined) => Json | undefined;

function eachField(fields: [string, FormField][], holder: unknown, convert: Convert): JsonObject {
  const entries = fields.map(([name, field]) => [name, convert(field, valueIn(holder, name))]);
  // Keys that the form does not show stay, for a schema that allows further ones.
  return Object.fromEntries(
    Object.entries({ ...asObject(holder), ...Object.fromEntries(entries) }).filter(
      ([, value]) => value !== undefined,
    ),
  ) as JsonObject;
}

/** A suggested value as the form holds it. */
export const asTyped: Convert = (field, value) => {
  if (value === undefined || value === null) return value;
  if (field.type === "json") return writeJson(value, 2);
  if (field.type === "group") return eachField(field.fields, value, asTyped);
  if (field.type === "list") return [value].flat().map((entry) => asTyped(field.entry, entry) ?? null);
  return value;
};

/** The value that a field shows. Text that is none stays text, for the server to refuse by the field's name. */
export const asAnswer: Convert = (field, value) => {
  const isBlank = value === undefined || value === null;
  if (isBlank && field.mayBeEmpty) return field.isRequired ? null : value;
  if (isBlank && !field.isRequired) return undefined;
  if (field.type === "group") return eachField(field.fields, value, asAnswer);
  if (field.type === "list") return [value ?? []].flat().map((entry) => asAnswer(field.entry, entry) ?? null);
  if (isBlank) return undefined;
  if (field.type === "text" || field.type === "date") return asText(value);
  if (typeof value !== "string") return value;
  if (field.type === "number") return NUMBER.test(value.trim()) ? exactNumber(value) : value;
  try {
    return field.type === "json" ? parseJson(value) : value;
  } catch {
    return value;
  }
};

/** What the person has typed so far, or else the suggestion. */
export function typedFor(ask: Ask, drafts: Drafts): JsonObject {
  const draft = drafts.get(ask);
  return asObject(
    draft === undefined ? asTyped(formOf(ask.schema), asObject(ask.suggestion)) : parseJson(draft),
  );
}

/** `faults` is set where the server has already judged these very fields. */
export function answerFrom(ask: Ask, typed: JsonObject): { text: string; faults?: Ask["faults"] } {
  const fields = asAnswer(formOf(ask.schema), typed);
  return { text: writeJson(fields), faults: sameJson(fields, ask.suggestion) ? ask.faults : undefined };
}
