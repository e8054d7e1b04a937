import { Portal, Text } from "@mantine/core";
import { KindIcon } from "../../ui/KindIcon";
import type { Landing } from "../document/landing";
import { type FlowDocument, getNode, titleOf } from "../document/model";
import { useEditorState } from "../state/editor";
import classes from "./Palette.module.css";
import type { PaletteDrag } from "./usePaletteDrag";

function describe(flow: FlowDocument, { parent, after, before }: Landing): string {
  if (!after) return "Not wired to anything";
  const title = (id: string) => titleOf(getNode(flow, id));
  if (after.from === parent) return `First in ${title(parent)}`;
  const isArm = after.port !== undefined && after.port !== "after";
  const source = isArm ? `${title(after.from)} (${after.port})` : title(after.from);
  return before === undefined ? `After ${source}` : `Between ${source} and ${title(before)}`;
}

export function DragGhost({ drag: { kind, pointer, landing, refusal } }: { drag: PaletteDrag }) {
  const flow = useEditorState((state) => state.flow);
  return (
    <Portal>
      <div className={classes.ghost} style={{ left: pointer.x, top: pointer.y }}>
        <KindIcon kind={kind.name} />
        <div>
          <Text fw={600}>{kind.title}</Text>
          <Text size="xs" c={refusal ? "var(--app-danger)" : "dimmed"}>
            {refusal ?? (landing ? describe(flow, landing) : "Drop it on the canvas")}
          </Text>
        </div>
      </div>
    </Portal>
  );
}
