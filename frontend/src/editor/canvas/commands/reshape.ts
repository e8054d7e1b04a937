import { notifyError } from "../../../ui/notifyError";

type Gestures = typeof import("../../state/reshaping");

let loaded: Gestures | undefined;

/** Makes one of the gestures that are loaded on demand: at once, if they are here already. */
export function reshape(gesture: (gestures: Gestures) => void): void {
  if (loaded) {
    gesture(loaded);
    return;
  }
  import("../../state/reshaping").then(
    (gestures) => {
      loaded = gestures;
      gesture(gestures);
    },
    () => notifyError(new Error("This could not be loaded. Check that the server is running, and reload.")),
  );
}
