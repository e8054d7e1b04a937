import { ActionIcon, Button, Group, Tooltip } from "@mantine/core";
import { Panel, useReactFlow, useViewportStore } from "@xyflow/react";
import { type LucideIcon, Maximize, Minus, Plus, Redo2, Undo2, WandSparkles } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "zustand";
import { tidy } from "../document/layout";
import { useBoard } from "../state/editor";
import classes from "./Canvas.module.css";

type ToolProps = { label: string; Icon: LucideIcon; onClick: () => void; disabled?: boolean };

function Tool({ label, Icon, onClick, disabled }: ToolProps) {
  return (
    <Tooltip label={label}>
      <ActionIcon
        variant="subtle"
        color="gray"
        bg={disabled ? "none" : undefined}
        aria-label={label}
        onClick={() => onClick()}
        disabled={disabled}
      >
        <Icon size={15} />
      </ActionIcon>
    </Tooltip>
  );
}

export function Toolbar({ children }: { children?: ReactNode }) {
  const { store, kinds, canEdit } = useBoard();
  const { zoomIn, zoomOut } = useReactFlow();
  const percent = useViewportStore(({ transform }) => Math.round(transform[2] * 100));
  const canUndo = useStore(store.state.temporal, (history) => history.pastStates.length > 0);
  const canRedo = useStore(store.state.temporal, (history) => history.futureStates.length > 0);
  const tidyUp = () => {
    store.edit((flow) => tidy(flow, kinds));
    store.reveal();
  };
  return (
    <Panel position="bottom-left">
      <Group gap={8}>
        {canEdit && (
          <div className={classes.tools}>
            <Tool label="Undo" Icon={Undo2} onClick={store.undo} disabled={!canUndo} />
            <Tool label="Redo" Icon={Redo2} onClick={store.redo} disabled={!canRedo} />
          </div>
        )}
        <div className={classes.tools}>
          <Tool label="Zoom out" Icon={Minus} onClick={zoomOut} />
          <span className={classes.zoom}>{percent}%</span>
          <Tool label="Zoom in" Icon={Plus} onClick={zoomIn} />
          <Tool label="Fit the flow in view" Icon={Maximize} onClick={store.reveal} />
        </div>
        {canEdit && (
          <Button
            size="xs"
            fz="sm"
            variant="default"
            leftSection={<WandSparkles size={15} />}
            onClick={tidyUp}
          >
            Tidy
          </Button>
        )}
        {children}
      </Group>
    </Panel>
  );
}
