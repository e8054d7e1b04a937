import { asObject, isObject, type Json, type JsonObject, sameJson, textsIn } from "../../../api/json";
import { isName, soleExpression, template } from "../../document/expressions";

const NO_FIELDS = { type: "object", properties: {}, required: [], additionalProperties: false };

export const ANSWER_TYPES = {
  text: { label: "Text", schema: { type: "string" } },
  choice: { label: "One of…", schema: { type: "string", enum: [] } },
  boolean: { label: "Yes or no", schema: { type: "boolean" } },
  number: { label: "Number", schema: { type: "number" } },
  integer: { label: "Whole number", schema: { type: "integer" } },
  date: { label: "Date", schema: { type: "string", format: "date" } },
  texts: { label: "List of texts", schema: { type: "array", items: { type: "string" } } },
  table: { label: "Table", schema: { type: "array", items: NO_FIELDS } },
} satisfies Record<string, { label: string; schema: JsonObject }>;

export type AnswerType = keyof typeof ANSWER_TYPES;

/** Whether the model may answer null, and so need not make up what a document lacks. */
export function mayBeEmpty(property: Json | undefined): boolean {
  return textsIn(asObject(property).type).includes("null");
}

/** A list that a run fills in gains its null there. A typed one that is still empty must be seen to be so. */
export function withEmpty(property: JsonObject, isAllowed: boolean): JsonObject {
  const { type = "string", enum: allowed } = property;
  const types = (Array.isArray(type) ? type : [type]).filter((each) => each !== "null");
  const [only = "null"] = types;
  const typed = { ...property, type: isAllowed ? [...types, "null"] : types.length > 1 ? types : only };
  if (!Array.isArray(allowed)) return typed;
  const values = allowed.filter((each) => each !== null);
  return { ...typed, enum: isAllowed && values.length ? [...values, null] : values };
}

/** One field of a model's answer. It has no type when its schema is more than the builder can say. */
export function answerType(property: Json | undefined): AnswerType | undefined {
  const written = asObject(property);
  const { type, enum: allowed, items, format } = mayBeEmpty(written) ? withEmpty(written, false) : written;
  if (Array.isArray(allowed)) return textsIn(allowed).length === allowed.length ? "choice" : undefined;
  if (allowed !== undefined) return soleExpression(allowed) === undefined ? undefined : "choice";
  if (type === "string") return format === "date" ? "date" : "text";
  if (type === "array" && isObject(items) && hasAnswerFields(items)) return "table";
  return (Object.keys(ANSWER_TYPES) as AnswerType[]).find((name) => {
    const plain: JsonObject = ANSWER_TYPES[name].schema;
    return plain.type === type && sameJson(plain.items, items);
  });
}

/** A list that has no entries is empty already. */
export function canBeEmpty(type: AnswerType | undefined): boolean {
  return type !== undefined && ANSWER_TYPES[type].schema.type !== "array";
}

/** What `enum` holds to take its values from a list, or from one column of it. */
export function choicesFrom(list: string, column?: string): string {
  return template(column === undefined ? list : `${list} | map(attribute=${JSON.stringify(column)})`);
}

/** "topics" or "topics: Name", for what `choicesFrom` writes. Any other expression is shown as it is. */
export function describeChoices(allowed: string): string {
  const expression = soleExpression(allowed) ?? allowed;
  const [, list = "", column] = /^(\S+) \| map\(attribute="([^"\\]*)"\)$/.exec(expression) ?? [];
  return list.split(".").every(isName) ? `${list}: ${column}` : expression;
}

const LONGEST_LISTING = 28;

/** "yes or no", "low, high", "one of 77 values", "date, or empty". */
export function describeAnswer(property: Json | undefined): string {
  return `${describeType(property)}${mayBeEmpty(property) ? ", or empty" : ""}`;
}

function describeType(property: Json | undefined): string {
  const [type, { enum: choices, items }] = [answerType(property), asObject(property)];
  if (type === "table") {
    const columns = Object.keys(asObject(asObject(items).properties));
    return columns.length ? `table of ${columns.join(", ")}` : "table, no columns yet";
  }
  if (type !== "choice") return type ? ANSWER_TYPES[type].label.toLowerCase() : "custom";
  if (typeof choices === "string") return `one of ${describeChoices(choices)}`;
  const allowed = textsIn(choices);
  const listing = allowed.join(", ");
  if (!allowed.length) return "no values yet";
  return listing.length <= LONGEST_LISTING || allowed.length === 1
    ? listing
    : `one of ${allowed.length} values`;
}

/** A new date may be empty: a model that must give one gives a likely one, which nobody can tell from a true one. */
export function withAnswerType(property: Json | undefined, type: AnswerType): JsonObject {
  const { description } = asObject(property);
  const typed = { ...ANSWER_TYPES[type].schema, ...(description === undefined ? {} : { description }) };
  return canBeEmpty(type) && (type === "date" || mayBeEmpty(property)) ? withEmpty(typed, true) : typed;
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
  if (!isObject(schema)) return { ...NO_FIELDS, properties, required: names };
  const optional = Object.keys(asObject(schema.properties)).filter(
    (name) => !textsIn(schema.required).includes(name),
  );
  return { ...schema, properties, required: names.filter((name) => !optional.includes(name)) };
}

export function withColumns(table: JsonObject, columns: JsonObject): JsonObject {
  return { ...table, items: withAnswerFields(table.items, columns) ?? NO_FIELDS };
}

/** One to a line, or separated by commas on a single line. */
export function readAllowedValues(text: string): string[] {
  const parts = text.split(text.includes("\n") ? "\n" : ",");
  return [...new Set(parts.map((part) => part.trim()).filter(Boolean))];
}

export function writeAllowedValues(values: string[]): string {
  return values.some((value) => value.includes(",")) ? `${values.join("\n")}\n` : values.join(", ");
}
