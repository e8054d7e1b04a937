import { asObject, isObject, type Json, type JsonObject, textsIn } from "../../api/json";

/** One property of a kind's JSON Schema, with the hints that say how to show it. */
export type Field = {
  name: string;
  title: string;
  description?: string;
  /** The `x-widget` hint, or else "choice" for an enum, or else the JSON type. */
  widget: string;
  default?: Json;
  maximum?: number;
  choices: { value: string; label: string }[];
  /** What one row is called, in a setting made of rows. */
  rowName?: string;
  isRequired: boolean;
  isAdvanced: boolean;
  /** Whether it may hold expressions. */
  isTemplate: boolean;
  /** A name that only this setting can read. With `of`, it is a row of the list in that setting. */
  local?: { name: string; of?: string };
  /** The settings that must have these values for the field to apply. */
  when: JsonObject;
  /** For code: what it can import, and the Python that it cannot use. */
  modules: string[];
  lacking: string[];
};

function textOf(value: Json | undefined): string | undefined {
  return typeof value === "string" ? value : undefined;
}

const parsed = new WeakMap<object, Field[]>();

/** Renaming asks this for every node, so each schema is read once. */
export function fieldsOf(schema: unknown): Field[] {
  if (!isObject(schema)) return [];
  const fields = parsed.get(schema) ?? readFields(schema);
  parsed.set(schema, fields);
  return fields;
}

function readFields({ properties, required }: JsonObject): Field[] {
  return Object.entries(asObject(properties)).map(([name, declared]) => {
    const { anyOf } = asObject(declared);
    const variant = (Array.isArray(anyOf) ? anyOf : []).map(asObject).find(({ type }) => type !== "null");
    const property = { ...variant, ...asObject(declared) };
    const labels = asObject(property["x-labels"]);
    const choices = textsIn(property.enum).map((value) => ({ value, label: textOf(labels[value]) ?? value }));
    const local = asObject(property["x-local"]);
    const isTexts = property.type === "array" && asObject(property.items).type === "string";
    const byType = isTexts ? "texts" : (textOf(property.type) ?? "value");
    return {
      name,
      title: textOf(property.title) ?? name,
      description: textOf(property.description),
      widget: textOf(property["x-widget"]) ?? (choices.length ? "choice" : byType),
      default: property.default ?? undefined,
      maximum: typeof property.maximum === "number" ? property.maximum : undefined,
      choices,
      rowName: textOf(labels.row),
      isRequired: textsIn(required).includes(name),
      isAdvanced: property["x-advanced"] === true,
      isTemplate: "x-fill" in property,
      local: typeof local.name === "string" ? { name: local.name, of: textOf(local.of) } : undefined,
      when: asObject(property["x-when"]),
      modules: textsIn(property["x-modules"]),
      lacking: textsIn(property["x-lacking"]),
    };
  });
}

/** Whether the setting is filled in for each row of a list. */
export function isOnRows({ local }: Field): boolean {
  return local?.of !== undefined;
}

export function applies(field: Field, fields: Field[], values: JsonObject): boolean {
  return Object.entries(field.when).every(
    ([name, wanted]) => (values[name] ?? fields.find((other) => other.name === name)?.default) === wanted,
  );
}
