import { titleOf } from "../../document/model";
import { actionOf, type Command, type Subject } from "./command";
import { ON_FLOW } from "./flowCommands";
import { spell } from "./keys";
import { ON_SELECTION } from "./selectionCommands";

/** Lists what can be done to the selection or, without one, to the flow. */
export function chooseCommand(subject: Subject, at = subject.spot?.screen): void {
  const { board, ids, step, hasWire } = subject;
  const hasSelection = ids.length > 0 || hasWire;
  const commands: Command[] = hasSelection
    ? [ON_FLOW.add, ...Object.values(ON_SELECTION), ON_FLOW.paste]
    : Object.values(ON_FLOW);
  const choices = commands.flatMap((command) => {
    const { label, Icon, chords } = command;
    const pick = actionOf(command, subject);
    return pick ? { key: label, label, icon: Icon, keys: chords.map(spell)[0], pick } : [];
  });
  const title =
    step && ids.length === 1
      ? titleOf(step)
      : hasWire
        ? "This wire"
        : ids.length
          ? "The selection"
          : "This flow";
  if (choices.length) board.store.choose({ title, prompt: "Action", choices, at });
}
