import { ApiError } from "../../api/client";
import type { Editor } from "../state/editor";

/** For requests that act on the stored draft, which must be the one on the canvas. */
export async function saveFirst({ saver }: Editor): Promise<void> {
  if (await saver.flush()) return;
  const cause = saver.state.getState().error?.message ?? "Choose which version of it to go on with.";
  throw new Error(`The flow has to be saved first. ${cause}`);
}

/** Saves, and acts on the revision that the canvas shows. If the server has a newer one, that is shown instead. */
export async function withSavedDraft<T>(editor: Editor, act: (revision: number) => Promise<T>): Promise<T> {
  await saveFirst(editor);
  try {
    return await act(editor.saver.state.getState().saved.revision);
  } catch (error) {
    if (!(error instanceof ApiError) || error.body.revision === undefined) throw error;
    await editor.saver.catchUp();
    throw new Error(`${error.message} Look it over as it is now, and try again.`);
  }
}
