import { Group } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { MiniMap, type Node, Panel, useReactFlow, useViewportStore } from "@xyflow/react";
import { Map as MapIcon, Maximize, Minus, Plus } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useDiagram, useEditorState } from "../state/editor";
import classes from "./Canvas.module.css";
import { Tool } from "./commands/Tool";

/** A flow of more steps than this gets a minimap unasked. */
const FEW_STEPS = 15;

const MAP_SIZE = { width: 168, height: 120 };

function mapClass({ type = "" }: Node): string {
  return classes[type] ?? "";
}

function Zoom() {
  return (
    <span className={classes.zoom}>
      {useViewportStore(({ transform }) => Math.round(transform[2] * 100))}%
    </span>
  );
}

/** The editor's own tools go above, before and after those for looking. */
export type Tools = { above?: ReactNode; before?: ReactNode; after?: ReactNode };

export const Toolbar = memo(function Toolbar({ above, before, after }: Tools) {
  const { store } = useDiagram();
  const { zoomIn, zoomOut } = useReactFlow();
  const isLarge = useEditorState(({ flow }) => flow.nodes.length > FEW_STEPS);
  const [wish, setWish] = useLocalStorage<boolean | null>({
    key: "minimap",
    defaultValue: null,
    getInitialValueInEffect: false,
  });
  const hasMap = wish ?? isLarge;
  return (
    <>
      <Panel position="bottom-left" className={classes.toolbar}>
        {above}
        <Group gap={8}>
          {before}
          <div className={classes.tools}>
            <Tool label="Zoom out" Icon={Minus} onClick={() => zoomOut()} />
            <Zoom />
            <Tool label="Zoom in" Icon={Plus} onClick={() => zoomIn()} />
            <Tool label="Fit the flow in view" Icon={Maximize} onClick={() => store.reveal()} />
            <Tool label="Minimap" Icon={MapIcon} pressed={hasMap} onClick={() => setWish(!hasMap)} />
          </div>
          {after}
        </Group>
      </Panel>
      {hasMap && (
        <MiniMap
          className={classes.minimap}
          style={MAP_SIZE}
          ariaLabel="Map of the flow"
          nodeClassName={mapClass}
          nodeBorderRadius={12}
          pannable
          zoomable
        />
      )}
    </>
  );
});
