import { useWindowEvent } from "@mantine/hooks";
import { at, client, unwrap } from "../api/client";
import { notifyError } from "../ui/notifyError";

const OF_A_RUN = /^\/api\/runs\/([^/]+)\//;

/** A browser saves whatever a download link answers, an error too. So the run is asked for first. */
export function useCheckedDownloads(): void {
  useWindowEvent("click", (event) => {
    const link = event.target instanceof Element && event.target.closest<HTMLAnchorElement>("a[download]");
    const runId = link && OF_A_RUN.exec(link.pathname)?.[1];
    if (!link || !runId || event.defaultPrevented) return;
    event.preventDefault();
    // The copy is outside the document, so its click does not come back here.
    const copy = link.cloneNode() as HTMLAnchorElement;
    unwrap(client.GET("/api/runs/{id}/", { params: at(runId) })).then(() => copy.click(), notifyError);
  });
}
