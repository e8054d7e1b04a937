// Typed text that a setting cannot take is kept on its node, under `unfinished`. It is saved with the draft, and the
// server refuses to run that node, so the value that the setting held before never runs in its place.

import { asObject, asText, withKey } from "../../api/json";
import { type FlowDocument, type FlowNode, updateNode } from "./model";

export type Unfinished = { label: string; text: string; message: string };

/** By field, which is a path such as "schema/topic/name". */
export function unfinishedIn(node: FlowNode | undefined): Map<string, Unfinished> {
  return new Map(
    Object.entries(asObject(node?.unfinished)).map(([field, entry]) => {
      const { label, text, message } = asObject(entry);
      return [field, { label: asText(label), text: asText(text), message: asText(message) }];
    }),
  );
}

function changed(flow: FlowDocument, id: string, change: (entries: object) => object): FlowDocument {
  return updateNode(flow, id, (node) => {
    const entries = change(asObject(node.unfinished));
    return withKey(node, "unfinished", Object.keys(entries).length ? entries : undefined);
  });
}

export function setUnfinished(
  flow: FlowDocument,
  id: string,
  field: string,
  entry?: Unfinished,
): FlowDocument {
  return changed(flow, id, (entries) => withKey(entries, field, entry));
}

/** Leaves out the text of a field, and of the fields within it. */
export function withoutUnfinished(flow: FlowDocument, id: string, field: string): FlowDocument {
  return changed(flow, id, (entries) =>
    Object.fromEntries(Object.entries(entries).filter(([other]) => !`${other}/`.startsWith(`${field}/`))),
  );
}
