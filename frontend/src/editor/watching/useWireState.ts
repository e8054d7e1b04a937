import { isEntry } from "../document/edges";
import type { FlowEdge } from "../document/model";
import { useEditor } from "../state/editor";
import { wireState } from "./overlay";
import { useOverlay } from "./store";

/** Whether the chosen item went along this wire, or `undefined` while no item is chosen. */
export function useWireState(edge: FlowEdge | undefined) {
  const { store } = useEditor();
  return useOverlay(
    (overlay) => edge && wireState(overlay, edge, isEntry(store.state.getState().flow, edge)),
  );
}
