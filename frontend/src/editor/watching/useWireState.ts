import type { FlowEdge } from "../document/model";
import { useBoard } from "../state/editor";
import { wireState } from "./overlay";
import { useOverlay } from "./store";

/** Whether the chosen item went along this wire, or `undefined` while no item is chosen. */
export function useWireState(edge: FlowEdge | undefined) {
  const { store } = useBoard();
  return useOverlay((overlay) => edge && wireState(overlay, store.state.getState().flow, edge));
}
