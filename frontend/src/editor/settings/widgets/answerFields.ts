import { asObject, isObject, type Json, type JsonObject, sameJson, textsIn } from "../../../api/json";

export const ANSWER_TYPES = {
  text: { label: "Text", schema: { type: "string" } },
  choice: { label: "One of…", schema: { type: "string", enum: [] } },
  boolean: { label: "Yes or no", schema: { type: "boolean" } },
  number: { label: "Number", schema: { type: "number" } },
  integer: { label: "Whole number", schema: { type: "integer" } },
  texts: { label: "List of texts", schema: { type: "array", items: { type: "string" } } },
} satisfies Record<string, { label: string; schema: JsonObject }>;

export type AnswerType = keyof typeof ANSWER_TYPES;

/** One field of a model's answer. It has no type when its schema is more than the builder can say. */
export function answerType(property: Json | undefined): AnswerType | undefined {
  const { type, enum: allowed, items } = asObject(property);
  if (Array.isArray(allowed)) return textsIn(allowed).length === allowed.length ? "choice" : undefined;
  return (Object.keys(ANSWER_TYPES) as AnswerType[]).find((name) => {
    const plain: JsonObject = ANSWER_TYPES[name].schema;
    return plain.type === type && sameJson(plain.items, items);
  });
}

const LONGEST_LISTING = 28;

/** "yes or no", "low, high", "one of 77 values". */
export function describeAnswer(property: Json | undefined): string {
  const type = answerType(property);
  if (type !== "choice") return type ? ANSWER_TYPES[type].label.toLowerCase() : "custom";
  const allowed = textsIn(asObject(property).enum);
  const listing = allowed.join(", ");
  if (!allowed.length) return "no values yet";
  return listing.length <= LONGEST_LISTING || allowed.length === 1
    ? listing
    : `one of ${allowed.length} values`;
}

export function withAnswerType(property: Json | undefined, type: AnswerType): JsonObject {
  const { description } = asObject(property);
  return { ...ANSWER_TYPES[type].schema, ...(description === undefined ? {} : { description }) };
}

/** Whether the schema is a set of named fields, or not there yet. */
export function hasAnswerFields(schema: Json | undefined): boolean {
  return (
    schema === undefined ||
    schema === null ||
    (asObject(schema).type === "object" && isObject(asObject(schema).properties))
  );
}

/** New and renamed fields are required; everything else that the schema says is kept. */
export function withAnswerFields(schema: Json | undefined, properties: JsonObject): JsonObject | undefined {
  const names = Object.keys(properties);
  if (!names.length) return undefined;
  if (!isObject(schema)) return { type: "object", properties, required: names, additionalProperties: false };
  const optional = Object.keys(asObject(schema.properties)).filter(
    (name) => !textsIn(schema.required).includes(name),
  );
  return { ...schema, properties, required: names.filter((name) => !optional.includes(name)) };
}

/** One to a line, or separated by commas on a single line. */
export function readAllowedValues(text: string): string[] {
  const parts = text.split(text.includes("\n") ? "\n" : ",");
  return [...new Set(parts.map((part) => part.trim()).filter(Boolean))];
}

export function writeAllowedValues(values: string[]): string {
  return values.some((value) => value.includes(",")) ? `${values.join("\n")}\n` : values.join(", ");
}
