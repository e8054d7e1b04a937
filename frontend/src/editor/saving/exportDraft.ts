import { exportFlow } from "../../flows/flowFiles";
import type { Editor } from "../state/editor";

/** What the canvas shows, saved or not, so that it also works with the server down. */
export function exportDraft({ store, saver }: Editor): void {
  const { flow } = store.state.getState();
  exportFlow(flow, flow.name ?? saver.state.getState().saved.name);
}
