import { useWindowEvent } from "@mantine/hooks";
import { focusManager, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { Outlet, useNavigation } from "react-router";
import { at, client, isLoggedOut, unwrap } from "../api/client";
import { notifyError } from "../ui/ErrorNotice";
import classes from "./Frame.module.css";

const OF_A_RUN = /^\/api\/(?:forms\/([^/]+)\/)?runs\/([^/]+)\//;

/** A browser saves whatever a download link answers, an error too. So the run is asked for first. */
function useCheckedDownloads(): void {
  useWindowEvent("click", (event) => {
    const link = event.target instanceof Element && event.target.closest<HTMLAnchorElement>("a[download]");
    const [, formId, runId] = (link && OF_A_RUN.exec(link.pathname)) || [];
    if (!link || !runId || event.defaultPrevented) return;
    event.preventDefault();
    // The copy is outside the document, so its click does not come back here.
    const copy = link.cloneNode() as HTMLAnchorElement;
    const asked = formId
      ? unwrap(client.GET("/api/forms/{id}/runs/{run}/", { params: { path: { id: formId, run: runId } } }))
      : unwrap(client.GET("/api/runs/{id}/", { params: at(runId) }));
    asked.then(() => copy.click(), notifyError);
  });
}

/** Once the login has ended, lists stop asking at intervals, until the person comes back from another tab. */
function useLapsedLogin(): void {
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

/** Shows a bar along the top while the script of the next page is on its way. */
export function Frame() {
  const isLoading = useNavigation().state === "loading";
  useLapsedLogin();
  useCheckedDownloads();
  return (
    <>
      {isLoading && <div className={classes.progress} role="progressbar" aria-label="Loading the page" />}
      <Outlet />
    </>
  );
}
