import type { DragEvent } from "react";
import { parseJson, writeJson } from "../../../api/json";
import type { RowColumn } from "../../../api/trials";
import type { Name } from "../../../api/types";
import { formatPlural } from "../../../ui/format";
import { template } from "../../document/expressions";
import { ITEM } from "../../document/names";
import { isColumn, rootOf } from "../useScope";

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

/** What a condition on rows can test: their columns by their bare names, then the single values from outside the row. */
export function rowFields(names: Name[]): { value: string; label: string }[] {
  const isSingle = ({ type }: Name) => type !== "list" && type !== "object";
  const columns = names.filter((name) => rootOf(name) === ITEM && isColumn(name));
  const others = names.filter((name) => !columns.includes(name) && isSingle(name));
  const isTaken = (label: string) => others.some(({ expression }) => expression === label);
  return [
    ...columns
      .toSorted((a, b) => Number(isSingle(b)) - Number(isSingle(a)))
      .map(({ expression, label }) => ({ value: expression, label: isTaken(label) ? expression : label })),
    ...others.map(({ expression }) => ({ value: expression, label: expression })),
  ];
}

/** Its value for the chosen item, or else as much as is known of it. */
export function describeValue({
  type,
  origin,
  length,
  sample,
}: Pick<Name, "type" | "length" | "sample"> & Partial<Name>): string {
  if (origin === "secret") return "a secret";
  if (sample !== null) return sample.trim() ? sample.replace(/\s+/g, " ") : "empty";
  return length === null ? TYPES[type] : formatPlural(length, "item");
}

/** One column of a list as text for a reader, with a blank line between its rows. */
export function columnAsText({ expression }: Name, { path, within }: RowColumn): string {
  // A failed item has null in place of its step's fields.
  const having = within === null ? [] : [`selectattr(${JSON.stringify(within)})`];
  const column = path ? [`map(attribute=${JSON.stringify(path)})`] : [];
  return [expression, ...having, ...column, String.raw`join("\n\n")`].join(" | ");
}

const NAME_TYPE = "application/x-loopstudio-name";

/** Props for a chip. Any text box takes its plain form. */
export function dragging(name: Name) {
  return {
    draggable: true,
    onDragStart({ dataTransfer }: DragEvent) {
      dataTransfer.setData(NAME_TYPE, writeJson(name));
      dataTransfer.setData("text/plain", template(name.expression));
      dataTransfer.effectAllowed = "copy";
    },
  };
}

export function holdsName(data: DataTransfer | null): boolean {
  return data?.types.includes(NAME_TYPE) ?? false;
}

export function droppedName(data: DataTransfer | null): Name | undefined {
  return data && holdsName(data) ? (parseJson(data.getData(NAME_TYPE)) as Name) : undefined;
}
