import type { LucideIcon } from "lucide-react";
import { notifyError } from "../../../ui/ErrorNotice";
import { outermost } from "../../document/groups";
import type { FlowNode } from "../../document/model";
import type { Spot } from "../../state/adding";
import type { Diagram } from "../../state/editor";
import { selectedIds } from "../../state/store";

// The same commands feed the keys, the menu, the selection's bar and the shortcut sheet.

/** What a command acts on. `step` is the selected step when there is just one. */
export type CommandTarget = {
  diagram: Diagram;
  ids: string[];
  steps: FlowNode[];
  step?: FlowNode;
  hasWire: boolean;
  spot?: Spot;
};

export type Command = {
  label: string;
  Icon: LucideIcon;
  /** The first is the one shown. */
  chords: string[];
  /** Its keys are the browser's own, and reach the canvas as a clipboard event. */
  isNative?: boolean;
  changesNothing?: boolean;
  /** What it would do to this subject, if anything. */
  action: (subject: CommandTarget) => (() => void) | false | undefined;
};

export function commandTarget(diagram: Diagram, spot?: Spot): CommandTarget {
  const state = diagram.store.state.getState();
  const ids = selectedIds(state);
  const steps = outermost(state.flow, ids);
  return {
    diagram,
    ids,
    steps,
    step: steps.length === 1 ? steps[0] : undefined,
    hasWire: !!state.selection?.edge,
    spot,
  };
}

export function actionOf(command: Command, subject: CommandTarget): (() => void) | undefined {
  return ((subject.diagram.canEdit || command.changesNothing) && command.action(subject)) || undefined;
}

type Gestures = typeof import("../../state/reshaping");

let loaded: Gestures | undefined;

/** Makes one of the gestures that are loaded on demand: at once, if they are here already. */
export function reshape(gesture: (gestures: Gestures) => void): void {
  if (loaded) {
    gesture(loaded);
    return;
  }
  import("../../state/reshaping").then(
    (gestures) => {
      loaded = gestures;
      gesture(gestures);
    },
    () => notifyError(new Error("This could not be loaded. Check that the server is running, and reload.")),
  );
}
