import { useQueryClient } from "@tanstack/react-query";
import type { Run } from "../api/types";
import { notifyError } from "../ui/notifyError";
import { hasEnded } from "./progress";
import { PAGE_SIZE, pageQuery } from "./queries";
import { useView } from "./useView";
import { itemQueryOf, passOf, type View } from "./view";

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
