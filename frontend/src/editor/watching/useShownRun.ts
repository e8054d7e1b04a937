import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { getTrail } from "../../api/reports";
import type { Run } from "../../api/types";
import { useStepsInFlight } from "../../execution/live/hooks";
import { NO_OVERLAY, overlayOf } from "./overlay";
import { useOverlayStore } from "./store";

/** Lays a run over the canvas, with the way that `item` took. Gives that item's place in each loop. */
export function useShownRun(run: Run, item: number[] | undefined) {
  const { show } = useOverlayStore();
  const fetched = useQuery({
    queryKey: ["run", run.id, "trail", { item }],
    queryFn: () => getTrail(run.id, item ?? []),
    enabled: item !== undefined,
    placeholderData: keepPreviousData,
    gcTime: 2000,
  });
  const trail = item && fetched.data;
  // The trail goes on into the first item of any deeper loop, and so must what is followed.
  const depth = Math.max(item?.length ?? 0, ...(trail?.items ?? []).map(({ iteration }) => iteration.length));
  const inFlight = useStepsInFlight(run.id, item && Array.from({ length: depth }, (_, at) => item[at] ?? 0));
  useEffect(() => show(overlayOf(run, trail, inFlight)), [show, run, trail, inFlight]);
  useEffect(() => () => show(NO_OVERLAY), [show]);
  return trail?.items ?? [];
}
