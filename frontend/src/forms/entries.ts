import { asText, type JsonObject } from "../api/json";
import { readInputValue } from "../ui/typedValues";
import type { Entries, Field, Form, FormFile } from "./requests";

const NO_NUMBER = "Write a number, like 1250 or 1.25.";

/** For a column that the form needs, the file's column that the person chose. */
export type Matches = ReadonlyMap<string, string>;

/** A list's file. It has no `read` while it is being read, or if it cannot be. */
export type Given = { read?: FormFile; isReading: boolean; matches: Matches };

/** What the person has put in, by the field's name. A field that they have not touched has nothing here. */
export interface Filled {
  texts: ReadonlyMap<string, string>;
  files: ReadonlyMap<string, Given>;
}

export function defaultText({ type, default: value }: Field): string {
  if (type === "boolean" && typeof value === "boolean") return value ? "yes" : "no";
  return asText(value);
}

/** Without the choices of columns that the file no longer has, as when another sheet is read. */
export function matchesIn({ read, matches }: Given): Matches {
  return new Map([...matches].filter(([, theirs]) => read?.columns.includes(theirs)));
}

/** What to send, the fields that still lack something, and why a typed text cannot be sent. */
export function entriesOf({ fields, version }: Pick<Form, "fields" | "version">, filled: Filled) {
  const inputs: [string, JsonObject[string]][] = [];
  const files: [string, { key: string; columns: Record<string, string> }][] = [];
  const lacking: Field[] = [];
  const refusals = new Map<string, string>();
  for (const field of fields) {
    const { name, type, required } = field;
    const [text, given] = [filled.texts.get(name), filled.files.get(name)];
    if (type === "list") {
      if (given?.read?.rows) {
        const needed = [...matchesIn(given)].filter(([ours]) => field.columns.some((c) => c.name === ours));
        files.push([name, { key: given.read.key, columns: Object.fromEntries(needed) }]);
      } else if (required || given) lacking.push(field);
    } else if (text?.trim()) {
      const reading = readInputValue(type, text);
      if ("value" in reading) inputs.push([name, reading.value ?? null]);
      else refusals.set(name, type === "number" ? NO_NUMBER : reading.refusal);
    } else if (required) lacking.push(field);
  }
  const entries: Entries = {
    version: version ?? undefined,
    inputs: Object.fromEntries(inputs),
    files: Object.fromEntries(files),
  };
  return { entries, lacking, refusals };
}
