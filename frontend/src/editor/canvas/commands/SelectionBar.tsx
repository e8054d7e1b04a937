import { Button, Tooltip } from "@mantine/core";
import { Ellipsis } from "lucide-react";
import { formatCount } from "../../../ui/format";
import { useDiagram, useEditorState } from "../../state/editor";
import { actionOf, type Command, commandTarget } from "./command";
import classes from "./commands.module.css";
import { formatChord } from "./keys";
import { chooseCommand } from "./menu";
import { SELECTION_COMMANDS } from "./selectionCommands";
import { Tool } from "./Tool";

const NAMED: Command[] = [SELECTION_COMMANDS.wrap, SELECTION_COMMANDS.unwrap];
const DRAWN: Command[] = [SELECTION_COMMANDS.duplicate, SELECTION_COMMANDS.remove];

/** The commonest actions on the selected steps, and the way to all the others. */
export function SelectionBar() {
  const diagram = useDiagram();
  useEditorState((state) => state.selection);
  useEditorState((state) => state.flow);
  const subject = commandTarget(diagram);
  if (!subject.ids.length || !actionOf(SELECTION_COMMANDS.remove, subject)) return null;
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
            <Tooltip key={label} label={chords.map(formatChord)[0]}>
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
