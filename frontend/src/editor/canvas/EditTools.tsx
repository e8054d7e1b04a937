import { Button } from "@mantine/core";
import { useStore } from "zustand";
import { ProblemsButton } from "../problems/Problems";
import { useDiagram } from "../state/editor";
import classes from "./Canvas.module.css";
import { actionOf, type Command, commandTarget } from "./commands/command";
import { FLOW_COMMANDS } from "./commands/flowCommands";
import { SelectionBar } from "./commands/SelectionBar";
import { Tool } from "./commands/Tool";
import type { Tools } from "./Toolbar";

function CommandTool({ command, disabled }: { command: Command; disabled?: boolean }) {
  const diagram = useDiagram();
  return (
    <Tool {...command} disabled={disabled} onClick={() => actionOf(command, commandTarget(diagram))?.()} />
  );
}

function History() {
  const { store, canEdit } = useDiagram();
  const canUndo = useStore(store.state.temporal, (history) => history.pastStates.length > 0);
  const canRedo = useStore(store.state.temporal, (history) => history.futureStates.length > 0);
  if (!canEdit) return null;
  return (
    <div className={classes.tools}>
      <CommandTool command={FLOW_COMMANDS.undo} disabled={!canUndo} />
      <CommandTool command={FLOW_COMMANDS.redo} disabled={!canRedo} />
    </div>
  );
}

function Upkeep() {
  const diagram = useDiagram();
  const { tidy, note, help } = FLOW_COMMANDS;
  return (
    <>
      <div className={classes.tools}>
        {diagram.canEdit && <CommandTool command={note} />}
        <CommandTool command={help} />
      </div>
      {diagram.canEdit && (
        <Button
          size="xs"
          fz="sm"
          variant="default"
          leftSection={<tidy.Icon size={15} />}
          onClick={() => tidy.action(commandTarget(diagram))()}
        >
          {tidy.label}
        </Button>
      )}
      <ProblemsButton />
    </>
  );
}

export const EDIT_TOOLS: Tools = { above: <SelectionBar />, before: <History />, after: <Upkeep /> };
