import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import type { ItemQuery } from "../../api/runs";
import { useAroundSaves } from "../../corrections/saving";
import { holdRows, MOST_HELD, releaseRows } from "../../execution/heldRows";
import { PAGE_SIZE, partKey } from "../../execution/queries";

/** Most of the held rows lie ahead, since correcting goes down the table. */
const BEHIND = 2000;
const SCREENFUL = 100;

/** From the first correction on, a filtered or sorted table keeps its rows in place. `first` is the first on screen. */
export function useHeldRows(runId: string, query: ItemQuery, first: number) {
  const queryClient = useQueryClient();
  const asked = JSON.stringify(query);
  const [held, setHeld] = useState<{ asked: string; from: number }>();
  const from = held?.asked === asked ? held.from : undefined;
  const { loop: _loop, parent: _parent, unnest, ...narrowing } = query;

  function hold(): unknown {
    if (unnest || !Object.values(narrowing).some(Boolean)) return;
    const offset = from ?? Math.max(0, first - (first % PAGE_SIZE) - BEHIND);
    if (from === undefined) setHeld({ asked, from: offset });
    return holdRows(runId, query, offset);
  }
  function release(): void {
    releaseRows(runId, query);
    setHeld(undefined);
    void queryClient.invalidateQueries({ queryKey: partKey(runId, "rows") });
  }
  useAroundSaves({ before: hold });
  useEffect(
    () => () => {
      releaseRows(runId, JSON.parse(asked));
      setHeld(undefined);
    },
    [runId, asked],
  );
  const hasLeft = from !== undefined && (first < from || first > from + MOST_HELD - SCREENFUL);
  const leave = useEffectEvent(release);
  useEffect(() => void (hasLeft && leave()), [hasLeft]);
  return { isHeld: from !== undefined, hold, release };
}
