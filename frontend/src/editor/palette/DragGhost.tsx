import { Portal, Text } from "@mantine/core";
import { KindIcon } from "../../ui/KindIcon";
import { describeLanding } from "../document/landing";
import { useEditorState } from "../state/editor";
import classes from "./Palette.module.css";
import type { PaletteDrag } from "./usePaletteDrag";

export function DragGhost({ drag: { kind, pointer, landing, refusal } }: { drag: PaletteDrag }) {
  const flow = useEditorState((state) => state.flow);
  return (
    <Portal>
      <div className={classes.ghost} style={{ left: pointer.x, top: pointer.y }}>
        <KindIcon kind={kind.name} />
        <div>
          <Text fw={600}>{kind.title}</Text>
          <Text size="xs" c={refusal ? "var(--app-danger)" : "dimmed"}>
            {refusal ?? (landing ? describeLanding(flow, landing) : "Drop it on the canvas")}
          </Text>
        </div>
      </div>
    </Portal>
  );
}
