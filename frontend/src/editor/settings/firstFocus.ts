import { createContext } from "react";
import { type Field, fieldsOf } from "../document/fields";
import type { FlowNode } from "../document/model";
import type { Editor } from "../state/editor";

type Selection = { anchor: number; head: number };

/** The focus that a step's empty prompt is due, until the input that can take it has loaded. */
export type PendingFocus = {
  node: string;
  field: Field;
  /** Where the caret is, or nothing once the focus has been taken or the user has moved on. */
  selection?: Selection;
  take: (label: string) => Selection | undefined;
};

export const FirstFocus = createContext<PendingFocus | undefined>(undefined);

export function pendingFocus(
  { kinds, canEdit }: Editor,
  node: FlowNode | undefined,
): PendingFocus | undefined {
  const field = fieldsOf(kinds.get(node?.kind ?? "")?.settings).find(
    ({ name, widget, isRequired }) =>
      isRequired && ["text", "line"].includes(widget) && !node?.config?.[name],
  );
  if (!node || !field || !canEdit) return undefined;
  const pending: PendingFocus = {
    node: node.id,
    field,
    selection: { anchor: 0, head: 0 },
    take(label) {
      const { selection } = pending;
      if (label !== field.title) return undefined;
      pending.selection = undefined;
      return selection;
    },
  };
  return pending;
}
