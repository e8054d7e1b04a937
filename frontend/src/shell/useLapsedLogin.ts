import { focusManager, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { isLoggedOut } from "../api/client";

/** Once the login has ended, lists stop asking at intervals, until the person comes back from another tab. */
export function useLapsedLogin(): void {
  const cache = useQueryClient().getQueryCache();
  useEffect(() => {
    const stopListening = cache.subscribe((event) => {
      if (event.type === "updated" && event.action.type === "error" && isLoggedOut(event.action.error))
        focusManager.setFocused(false);
    });
    // Regaining focus fetches again whatever is on screen.
    const tryAgain = () => focusManager.setFocused(undefined);
    window.addEventListener("focus", tryAgain);
    document.addEventListener("visibilitychange", tryAgain);
    return () => {
      stopListening();
      window.removeEventListener("focus", tryAgain);
      document.removeEventListener("visibilitychange", tryAgain);
    };
  }, [cache]);
}
