import { Button } from "@mantine/core";
import { useStore } from "zustand";
import { ProblemsButton } from "../problems/Problems";
import { useBoard } from "../state/editor";
import classes from "./Canvas.module.css";
import { actionOf, type Command, subjectOf } from "./commands/command";
import { ON_FLOW } from "./commands/flowCommands";
import { SelectionBar } from "./commands/SelectionBar";
import { Tool } from "./commands/Tool";
import type { Tools } from "./Toolbar";

function CommandTool({ command, disabled }: { command: Command; disabled?: boolean }) {
  const board = useBoard();
  return <Tool {...command} disabled={disabled} onClick={() => actionOf(command, subjectOf(board))?.()} />;
}

function History() {
  const { store, canEdit } = useBoard();
  const canUndo = useStore(store.state.temporal, (history) => history.pastStates.length > 0);
  const canRedo = useStore(store.state.temporal, (history) => history.futureStates.length > 0);
  if (!canEdit) return null;
  return (
    <div className={classes.tools}>
      <CommandTool command={ON_FLOW.undo} disabled={!canUndo} />
      <CommandTool command={ON_FLOW.redo} disabled={!canRedo} />
    </div>
  );
}

function Upkeep() {
  const board = useBoard();
  const { tidy, note, help } = ON_FLOW;
  return (
    <>
      <div className={classes.tools}>
        {board.canEdit && <CommandTool command={note} />}
        <CommandTool command={help} />
      </div>
      {board.canEdit && (
        <Button
          size="xs"
          fz="sm"
          variant="default"
          leftSection={<tidy.Icon size={15} />}
          onClick={() => tidy.action(subjectOf(board))()}
        >
          {tidy.label}
        </Button>
      )}
      <ProblemsButton />
    </>
  );
}

export const EDIT_TOOLS: Tools = { above: <SelectionBar />, before: <History />, after: <Upkeep /> };
