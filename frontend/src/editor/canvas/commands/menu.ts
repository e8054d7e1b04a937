import { titleOf } from "../../document/model";
import { actionOf, type Command, type CommandTarget } from "./command";
import { FLOW_COMMANDS } from "./flowCommands";
import { formatChord } from "./keys";
import { SELECTION_COMMANDS } from "./selectionCommands";

/** Lists what can be done to the selection or, without one, to the flow. */
export function chooseCommand(subject: CommandTarget, at = subject.spot?.screen): void {
  const { diagram, ids, step, hasWire } = subject;
  const hasSelection = ids.length > 0 || hasWire;
  const commands: Command[] = hasSelection
    ? [FLOW_COMMANDS.add, ...Object.values(SELECTION_COMMANDS), FLOW_COMMANDS.paste]
    : Object.values(FLOW_COMMANDS);
  const choices = commands.flatMap((command) => {
    const { label, Icon, chords } = command;
    const pick = actionOf(command, subject);
    return pick ? { key: label, label, icon: Icon, keys: chords.map(formatChord)[0], pick } : [];
  });
  const title =
    step && ids.length === 1
      ? titleOf(step)
      : hasWire
        ? "This wire"
        : ids.length
          ? "The selection"
          : "This flow";
  if (choices.length) diagram.store.choose({ title, prompt: "Action", choices, at });
}
