import { type HotkeyItem, useHotkeys } from "@mantine/hooks";
import { findNode } from "../document/model";
import { nudgeNode } from "../document/nodes";
import { useBoard } from "../state/editor";
import { removeSelection } from "../state/gestures";

const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] } as const;
const NUDGE = 10;

function isIn(event: KeyboardEvent, selector: string): boolean {
  return event.target instanceof Element && event.target.closest(selector) !== null;
}

export function useShortcuts(): void {
  const editor = useBoard();
  const { store, kinds, canEdit } = editor;
  const remove = (event: KeyboardEvent) => {
    if (!isIn(event, "[role=dialog], aside")) removeSelection(editor);
  };
  const nudge = (x: number, y: number) => (event: KeyboardEvent) => {
    const { flow, selection } = store.state.getState();
    const node = findNode(flow, selection?.node);
    if (!node || !isIn(event, ".react-flow__node")) return;
    const by = { x: x * NUDGE, y: y * NUDGE };
    store.edit((current) => nudgeNode(current, kinds, node.id, by), { typing: `${node.id}/position` });
  };
  useHotkeys(
    canEdit
      ? [
          ["mod+Z", store.undo],
          ["mod+shift+Z", store.redo],
          ["mod+Y", store.redo],
          ["Delete", remove],
          ["Backspace", remove],
          ...Object.entries(NUDGES).map(
            ([key, [x, y]]): HotkeyItem => [key, nudge(x, y), { preventDefault: false }],
          ),
        ]
      : [],
  );
}
