import { Button, Tooltip } from "@mantine/core";
import { Ellipsis } from "lucide-react";
import { formatCount } from "../../../ui/format";
import { useBoard, useEditorState } from "../../state/editor";
import { actionOf, type Command, subjectOf } from "./command";
import classes from "./commands.module.css";
import { spell } from "./keys";
import { chooseCommand } from "./menu";
import { ON_SELECTION } from "./selectionCommands";
import { Tool } from "./Tool";

const NAMED: Command[] = [ON_SELECTION.wrap, ON_SELECTION.unwrap];
const DRAWN: Command[] = [ON_SELECTION.duplicate, ON_SELECTION.remove];

/** The commonest actions on the selected steps, and the way to all the others. */
export function SelectionBar() {
  const board = useBoard();
  useEditorState((state) => state.selection);
  useEditorState((state) => state.flow);
  const subject = subjectOf(board);
  if (!subject.ids.length || !actionOf(ON_SELECTION.remove, subject)) return null;
  return (
    <div className={classes.bar} role="toolbar" aria-label="Selection">
      {subject.ids.length > 1 && (
        <span className={classes.count}>{formatCount(subject.ids.length)} selected</span>
      )}
      {NAMED.map((command) => {
        const { label, Icon, chords } = command;
        const action = actionOf(command, subject);
        return (
          action && (
            <Tooltip key={label} label={chords.map(spell)[0]}>
              <Button
                size="compact-sm"
                fz="sm"
                variant="subtle"
                leftSection={<Icon size={15} />}
                onClick={action}
              >
                {label}
              </Button>
            </Tooltip>
          )
        );
      })}
      {DRAWN.map((command) => (
        <Tool key={command.label} {...command} onClick={() => actionOf(command, subject)?.()} />
      ))}
      <Tool
        label="More actions"
        Icon={Ellipsis}
        chords={["mod+k"]}
        onClick={({ currentTarget }) => {
          const { right, top } = currentTarget.getBoundingClientRect();
          chooseCommand(subject, { x: right, y: top });
        }}
      />
    </div>
  );
}
