import type { Json } from "../../api/json";
import type { Name } from "../../api/types";
import type { Field } from "../document/fields";
import type { Place } from "./typedText";

export type WidgetProps = {
  field: Field;
  place: Place;
  /** Undefined, here and in the callbacks, is a setting that is not given. */
  value: Json | undefined;
  /** What the setting's templates can read. */
  names: Name[];
  onChange: (value: Json | undefined) => void;
  /** As `onChange`, for keystrokes, which are undone together. */
  onType: (value: Json | undefined) => void;
};

/** An emptied setting is left out, unless the kind needs it. */
export function unlessEmpty(field: Field, text: string): string | undefined {
  return text || field.isRequired ? text : undefined;
}

/** A placeholder name for a new row: "field", "field_2". */
export function unusedName(stem: string, used: string[]): string {
  let name = stem;
  for (let number = 2; used.includes(name); number += 1) name = `${stem}_${number}`;
  return name;
}
