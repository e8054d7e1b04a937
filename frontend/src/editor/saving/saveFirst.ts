import type { Editor } from "../state/editor";

/** For requests that act on the stored draft, which must be the one on the canvas. */
export async function saveFirst({ saver }: Editor): Promise<void> {
  if (await saver.flush()) return;
  const cause = saver.state.getState().error?.message ?? "Choose which version of it to go on with.";
  throw new Error(`The flow has to be saved first. ${cause}`);
}
