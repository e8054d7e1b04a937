import { useEffect } from "react";
import { useSearchParams } from "react-router";
import { findNode } from "../document/model";
import { useBoard } from "../state/editor";
import { jumpTo } from "../state/gestures";

/** `?step=ID` in the address selects that step and brings it into view. */
export function useLinkedStep(): void {
  const board = useBoard();
  const step = useSearchParams()[0].get("step") ?? undefined;
  useEffect(() => {
    const node = findNode(board.store.state.getState().flow, step);
    if (node) jumpTo(board, node.id);
  }, [board, step]);
}
