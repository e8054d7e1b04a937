import { NativeSelect, Select, Text } from "@mantine/core";
import { drawnExits, edgeFrom, edgeKey, leavesBy } from "../document/edges";
import { type FlowNode, getNode, isLoop, titleOf, withDescendants } from "../document/model";
import { removeNode } from "../document/nodes";
import { placementAtEnd, placementRefusal } from "../document/placement";
import { wireRefusal } from "../document/wires";
import { RemoveButton, Setting } from "../forms/controls";
import classes from "../forms/forms.module.css";
import { useEditor, useEditorState } from "../state/editor";
import { drawWire, move, removeWire } from "../state/gestures";

/** What dragging does on the canvas, for the keyboard. */
export function WiringForm({ node }: { node: FlowNode }) {
  const editor = useEditor();
  const { kinds } = editor;
  const flow = useEditorState((state) => state.flow);
  const targetLabel = (other: FlowNode) => (other.id === node.parent ? "The next item" : titleOf(other));
  const carried = withDescendants(flow, node);
  const loops = flow.nodes.filter(
    (loop) => isLoop(loop) && !carried.includes(loop) && !placementRefusal(flow, kinds, node, loop.id),
  );
  const moveInto = (parent: string | undefined) =>
    move(editor, [node.id], undefined, placementAtEnd(removeNode(flow, kinds, node.id), kinds, parent));
  return (
    <>
      {loops.length > 0 && (
        <Setting title="Inside">
          <NativeSelect
            aria-label="Inside"
            data={[
              { value: "", label: "No loop" },
              ...loops.map((loop) => ({ value: loop.id, label: titleOf(loop) })),
            ]}
            value={node.parent ?? ""}
            onChange={(event) => moveInto(event.target.value || undefined)}
          />
        </Setting>
      )}
      {drawnExits(flow, kinds, node).map((exit) => {
        const title = exit.port === undefined ? "Leads to" : `“${exit.port}” leads to`;
        const targets = flow.nodes.filter((other) => !wireRefusal(flow, edgeFrom(exit, other.id)));
        return (
          <Setting key={title} title={title}>
            {flow.edges
              .filter((edge) => leavesBy(edge, exit))
              .map((edge) => (
                <div key={edgeKey(edge)} className={classes.row}>
                  <Text size="sm" flex={1} py={8} truncate>
                    {targetLabel(getNode(flow, edge.to))}
                  </Text>
                  <RemoveButton
                    label={`Delete the wire to ${edge.to}`}
                    onClick={() => removeWire(editor, edge)}
                  />
                </div>
              ))}
            {targets.length > 0 && (
              <Select
                aria-label={title}
                placeholder="Add a wire to…"
                data={targets.map((other) => ({ value: other.id, label: targetLabel(other) }))}
                value={null}
                onChange={(target) => target && drawWire(editor, edgeFrom(exit, target))}
              />
            )}
          </Setting>
        );
      })}
    </>
  );
}
