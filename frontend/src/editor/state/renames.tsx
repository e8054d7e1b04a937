// The gestures that rename something, each with what it has to say afterwards.
import { Anchor } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { type FlowDocument, type FlowNode, findNode, getNode, type Kinds, titleOf } from "../document/model";
import { isRead } from "../document/names";
import { beyondRenaming, renameNode, renameVariable, renameWrites, writersOf } from "../document/renaming";
import { renameReviewedField } from "../document/reviewForms";
import { notify } from "../notify";
import type { Diagram } from "./editor";
import { currentFlow } from "./gestures";

function titles(nodes: FlowNode[]): string {
  return new Intl.ListFormat("en").format(nodes.map(titleOf));
}

function warnOfCode(
  flow: FlowDocument,
  kinds: Kinds,
  owner: string | undefined,
  from: string,
  to: string,
): void {
  const readers = beyondRenaming(flow, kinds, owner, from);
  if (!readers.length) return;
  notify({
    color: "yellow",
    autoClose: false,
    message: `“${from}” is handed on to ${titles(readers)}. Python code and other flows are not rewritten, so change it to “${to}” there.`,
  });
}

export function renameStep(diagram: Diagram, from: string, to: string, columns?: string[]): void {
  const { store, kinds } = diagram;
  const before = currentFlow(diagram);
  const { node, formerly = from } = store.state.getState().selection ?? {};
  const select = node === from ? { node: to, formerly } : undefined;
  store.edit((flow) => renameNode(flow, kinds, from, to, columns), { select });
  warnOfCode(before, kinds, getNode(before, from).parent, from, to);
}

export function renameAnswerField(
  diagram: Diagram,
  id: string,
  from: string,
  to: string,
  columns?: string[],
): void {
  const { store, kinds } = diagram;
  const before = currentFlow(diagram);
  store.edit((flow) => renameReviewedField(flow, kinds, id, from, to, columns));
  warnOfCode(before, kinds, id, from, to);
}

/** A variable is one thing in all the steps that write it. Who meant only this step to write another can say so. */
export function renameVariableAt(diagram: Diagram, id: string, from: string, to: string): void {
  const { store, kinds } = diagram;
  const before = currentFlow(diagram);
  const isUnread = !isRead(before, kinds, from);
  store.edit((flow) =>
    isUnread ? renameWrites(flow, kinds, [id], from, to) : renameVariable(flow, kinds, from, to),
  );
  warnOfCode(before, kinds, id, from, to);
  const others = writersOf(before, from).filter((node) => node.id !== id);
  if (isUnread || !others.length) return;
  const notice = `renamed ${to}`;
  function narrow() {
    notifications.hide(notice);
    store.edit((flow) =>
      findNode(flow, id) ? renameWrites(renameVariable(flow, kinds, to, from), kinds, [id], from, to) : flow,
    );
  }
  notify({
    id: notice,
    autoClose: 10_000,
    message: (
      <>
        “{from}” is now “{to}” in {titles(others)} too.{" "}
        <Anchor component="button" type="button" inherit onClick={narrow}>
          Change only this step
        </Anchor>
      </>
    ),
  });
}
