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
  return (view: View, position: number): void => {
    if (position < 0) return;
    const query = itemQueryOf(passOf(loop, view.parent), view, hasEnded(run.status));
    queryClient.ensureQueryData(pageQuery(run.id, query, position)).then(({ results }) => {
      const item = results[position % PAGE_SIZE]?.iteration;
      if (item) setView({ ...view, item, row: position });
    }, notifyError);
  };
}

/** What each tab of the run page is given. */
export interface TabProps {
  run: Run;
  /** The loop that the view names, or else the first. None until a loop has begun. */
  loop: OutlineNode | undefined;
}
