import { useWindowEvent } from "@mantine/hooks";
import { useReactFlow } from "@xyflow/react";
import { type MouseEvent, useEffect, useEffectEvent, useRef } from "react";
import { distance } from "../../document/geometry";
import type { Point } from "../../document/model";
import type { Spot } from "../../state/adding";
import { useDiagram } from "../../state/editor";
import { selectedIds, selectionOf } from "../../state/store";
import { targetOf } from "../elements";
import { arrowAction } from "./arrows";
import { onCopyOrCut, onPaste } from "./clipboard";
import { actionOf, type Command, commandTarget } from "./command";
import { FLOW_COMMANDS } from "./flowCommands";
import { chordOf, isForCanvas } from "./keys";
import { chooseCommand } from "./menu";
import { SELECTION_COMMANDS } from "./selectionCommands";

const COMMANDS: Command[] = [...Object.values(SELECTION_COMMANDS), ...Object.values(FLOW_COMMANDS)];
const CLIPBOARD_EVENTS = ["copy", "cut", "paste"] as const;
/** Open canvas, a loop's floor or a wire: the places where a step can be put. */
const GROUND = ".react-flow__pane, .react-flow__edge *";
/** A hand on a mouse moves it this many pixels without meaning to. */
const TREMOR = 12;

/** Listens for keys and the clipboard, and gives the handler for the canvas's context menu. */
export function useCommands() {
  const diagram = useDiagram();
  const { store } = diagram;
  const { screenToFlowPosition } = useReactFlow();
  const pointer = useRef<{ now?: Point; rested?: Point }>({});
  const spotAt = (screen: Point): Spot => ({ screen, canvas: screenToFlowPosition(screen) });

  useWindowEvent("pointermove", ({ clientX: x, clientY: y }) => {
    pointer.current.now = { x, y };
  });
  // A pointer that has not moved since the last selection only happens to be there, so it names no place.
  useEffect(
    () =>
      store.state.subscribe(({ selection }, before) => {
        // A new step's selection is replaced when its names arrive, which is nothing that the user did.
        const isSameStep = selection?.node !== undefined && selection.node === before.selection?.node;
        if (selection === before.selection || (isSameStep && before.selection?.isNew)) return;
        pointer.current.rested = selection && pointer.current.now;
      }),
    [store],
  );
  function pointedAt(): Spot | undefined {
    const { now, rested } = pointer.current;
    if (!now || (rested && distance(now, rested) < TREMOR)) return undefined;
    return document.elementFromPoint(now.x, now.y)?.matches(GROUND) ? spotAt(now) : undefined;
  }

  function actionFor(event: KeyboardEvent): (() => void) | undefined {
    const [chord, subject] = [chordOf(event), commandTarget(diagram, pointedAt())];
    if (chord === "escape") return () => store.select(undefined);
    if (chord === "mod+k") return () => chooseCommand(subject);
    const commands = COMMANDS.filter(({ chords, isNative }) => !isNative && chords.includes(chord));
    return commands.map((command) => actionOf(command, subject)).find(Boolean) ?? arrowAction(chord, subject);
  }

  useWindowEvent("keydown", (event) => {
    const { choosing, placement } = store.state.getState();
    // A placement means that something is being dragged, and the document must hold still under it.
    if (event.defaultPrevented || choosing || placement || !isForCanvas(event.target)) return;
    const action = actionFor(event);
    if (action) event.preventDefault();
    action?.();
  });

  const onClipboard = useEffectEvent((event: ClipboardEvent) => {
    if (!isForCanvas(document.activeElement)) return;
    if (event.type === "paste") onPaste(diagram, event, pointedAt()?.canvas);
    else onCopyOrCut(diagram, event);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of CLIPBOARD_EVENTS)
      document.addEventListener(type, (event) => onClipboard(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);

  return function onContextMenu(event: MouseEvent) {
    const target = event.target as Element;
    if (!target.closest(".react-flow__pane") || !isForCanvas(target)) return;
    event.preventDefault();
    const [{ node, edge }, state] = [targetOf(target), store.state.getState()];
    const screen = { x: event.clientX, y: event.clientY };
    if (node === undefined) store.select(edge === undefined ? undefined : { edge });
    else if (!selectedIds(state).includes(node)) store.select(selectionOf(state.flow, [node]));
    chooseCommand(
      commandTarget(diagram, node === undefined && edge === undefined ? spotAt(screen) : undefined),
      screen,
    );
  };
}
