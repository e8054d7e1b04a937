import type { DragEvent } from "react";
import { parseJson, writeJson } from "../../../api/json";
import type { Name } from "../../../api/types";
import { template } from "../../document/expressions";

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
