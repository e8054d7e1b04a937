import { useQueryClient } from "@tanstack/react-query";
import { useMemo } from "react";
import { useLocation, useNavigate } from "react-router";
import type { OutlineNode, Run } from "../api/types";
import { hasEnded } from "../execution/progress";
import { PAGE_SIZE, pageQuery } from "../execution/queries";
import { itemQueryOf, parseView, passOf, type View, viewSearch } from "../execution/view";
import { notifyError } from "../ui/ErrorNotice";

/** The view is a new object after every navigation, even to the same address. */
export function useView(): [View, (view: View) => void] {
  const location = useLocation();
  const navigate = useNavigate();
  const view = useMemo(() => parseView(new URLSearchParams(location.search)), [location]);
  // As a transition, the change would be put off again by every message of a live run.
  return [view, (next) => navigate(viewSearch(next), { replace: true, flushSync: true })];
}

/** Opens the item at a position of the table that `view` shows; past either end nothing happens. */
export function useChooseItem(run: Run, loop: string) {
  const queryClient = useQueryClient();
  const [, setView] = useView();
  async function choose(view: View, position: number, step: number): Promise<void> {
    if (position < 0) return;
    const query = itemQueryOf(passOf(loop, view.parent), view, hasEnded(run.status));
    const { results } = await queryClient.ensureQueryData(pageQuery(run.id, query, position));
    const item = results[position % PAGE_SIZE]?.iteration;
    // Going up or down passes over the other lines of the item that is open.
    if (view.unnest && Math.abs(step) === 1 && item?.join() === view.item?.join())
      return choose(view, position + step, step);
    if (item) setView({ ...view, item, row: position });
  }
  return (view: View, position: number): void =>
    void choose(view, position, position - (view.row ?? position)).catch(notifyError);
}

/** What each tab of the run page is given. */
export interface TabProps {
  run: Run;
  /** The loop that the view names, or else the first. None until a loop has begun. */
  loop: OutlineNode | undefined;
}
