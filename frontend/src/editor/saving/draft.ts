import { useEffect } from "react";
import { ApiError } from "../../api/client";
import { getFlow } from "../../api/flows";
import { asObject, withKey } from "../../api/json";
import { exportFlow } from "../../flows/flowFiles";
import { notifyError } from "../../ui/ErrorNotice";
import { notify } from "../notify";
import type { Editor } from "../state/editor";

const EXPORT_PATIENCE_MS = 2000;

export function useAutosave({ saver, canEdit }: Editor): void {
  useEffect(() => {
    if (!canEdit) return;
    const stopWatching = saver.watch();
    // The browser may abandon a request from a closing page, so it asks first, which gives the save its time.
    const onUnload = (event: BeforeUnloadEvent) => {
      if (saver.isClean()) return;
      saver.flush();
      event.preventDefault();
    };
    const onFocus = async () => {
      if (await saver.catchUp())
        notify({ message: "This flow was changed elsewhere. You now see it as it is." });
    };
    window.addEventListener("beforeunload", onUnload);
    window.addEventListener("focus", onFocus);
    document.addEventListener("visibilitychange", saver.flush);
    return () => {
      stopWatching();
      window.removeEventListener("beforeunload", onUnload);
      window.removeEventListener("focus", onFocus);
      document.removeEventListener("visibilitychange", saver.flush);
      saver.flush().then((isSaved) => {
        if (!isSaved)
          notifyError(
            new Error("Your last edits are not saved yet. Open the flow again in this browser to save them."),
          );
      });
    };
  }, [saver, canEdit]);
}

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

/** What the canvas shows, saved or not, so that it also works with the server down. */
export async function exportDraft({ flowId, store, saver }: Editor): Promise<void> {
  // Only the server has the columns, under the steps' new ids once it has the draft. Its silence is not waited out.
  const asked = saver.flush().then(() => getFlow(flowId).catch(() => undefined));
  const silence = new Promise<undefined>((resolve) => setTimeout(resolve, EXPORT_PATIENCE_MS));
  const { document, name } = (await Promise.race([asked, silence])) ?? saver.state.getState().saved;
  const { flow } = store.state.getState();
  exportFlow(withKey(flow, "columns", asObject(document).columns), flow.name ?? name);
}
