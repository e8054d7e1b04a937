import { useCallbackRef } from "@mantine/hooks";
import { useRef, useState } from "react";
import type { ItemQuery } from "../../api/runs";
import { getShownItems, MOST_HELD } from "../../execution/heldRows";
import { notifyError } from "../../ui/ErrorNotice";
import { formatCount } from "../../ui/format";

export type Ticks = ReturnType<typeof useTicks>;

/** The ticked items, by their paths. They stay ticked under another filter, so that several can be gathered. */
export function useTicks(runId: string, query: ItemQuery) {
  const [ticked, setTicked] = useState<ReadonlyMap<string, number[]>>(new Map());
  const asked = JSON.stringify(query);
  const last = useRef({ asked: "", position: 0 });
  const clearings = useRef(0);

  function set(paths: number[][], isTicked: boolean): void {
    setTicked((before) => {
      const after = new Map(before);
      for (const path of paths) isTicked ? after.set(path.join(), path) : after.delete(path.join());
      return after;
    });
  }
  function setRange(from: number, to: number, isTicked = true): void {
    const [offset, limit, began] = [Math.min(from, to), Math.abs(to - from) + 1, clearings.current];
    if (limit > MOST_HELD)
      notifyError(new Error(`At most ${formatCount(MOST_HELD)} rows can be ticked at once.`));
    else
      getShownItems(runId, query, offset, limit).then(
        (paths) => began === clearings.current && set(paths, isTicked),
        notifyError,
      );
  }
  /** With `isRange`, all the rows since the one that was ticked last. */
  const toggle = useCallbackRef((path: number[], position: number, isRange: boolean) => {
    const isTicked = !ticked.has(path.join());
    if (isRange && last.current.asked === asked) setRange(last.current.position, position, isTicked);
    set([path], isTicked);
    last.current = { asked, position };
  });
  function clear(): void {
    clearings.current += 1;
    setTicked(new Map());
  }
  return { ticked, toggle, add: (path: number[]) => set([path], true), setRange, clear };
}
