import { createStore, useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import type { FlowEdge } from "../document/model";
import { type Diagram, useDiagram } from "../state/editor";
import { NO_OVERLAY, type Overlay, wireState } from "./overlay";

/** Apart from the document's store, where progress would rebuild every card. */
export function createOverlayStore() {
  const state = createStore<Overlay>(() => NO_OVERLAY);
  let unshown: Overlay | undefined;
  return {
    state,
    /** Of all that is given within one frame, the cards hear only the last. */
    show(overlay: Overlay): void {
      if (!unshown)
        requestAnimationFrame(() => {
          state.setState(unshown ?? NO_OVERLAY, true);
          unshown = undefined;
        });
      unshown = overlay;
    },
  };
}

const stores = new WeakMap<Diagram["store"], ReturnType<typeof createOverlayStore>>();

export function useOverlayStore() {
  const { store } = useDiagram();
  const overlay = stores.get(store) ?? createOverlayStore();
  stores.set(store, overlay);
  return overlay;
}

export function useOverlay<T>(select: (overlay: Overlay) => T): T {
  return useStore(useOverlayStore().state, useShallow(select));
}

/** Whether the chosen item went along this wire, or `undefined` while no item is chosen. */
export function useWireState(edge: FlowEdge | undefined) {
  const { store } = useDiagram();
  return useOverlay((overlay) => edge && wireState(overlay, store.state.getState().flow, edge));
}
