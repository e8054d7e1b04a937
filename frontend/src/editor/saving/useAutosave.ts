import { useEffect } from "react";
import { notifyError } from "../../ui/notifyError";
import type { Editor } from "../state/editor";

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
    window.addEventListener("beforeunload", onUnload);
    window.addEventListener("focus", saver.catchUp);
    document.addEventListener("visibilitychange", saver.flush);
    return () => {
      stopWatching();
      window.removeEventListener("beforeunload", onUnload);
      window.removeEventListener("focus", saver.catchUp);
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
