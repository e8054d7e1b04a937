import { useEffect } from "react";
import { notifyError } from "../../ui/notifyError";
import { notify } from "../notify";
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
