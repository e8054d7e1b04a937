import { Button } from "@mantine/core";
import { ListX, SearchX } from "lucide-react";
import { EmptyState } from "../../ui/EmptyState";
import { useView } from "../useView";
import { unfiltered } from "./filters";

export function NoItems({ total }: { total: number }) {
  const [view, setView] = useView();
  if (total === 0) {
    return (
      <EmptyState icon={ListX} title="No items">
        This loop has had nothing to go through.
      </EmptyState>
    );
  }
  const showAll = (
    <Button variant="default" size="xs" onClick={() => setView(unfiltered(view))}>
      Show all items
    </Button>
  );
  return (
    <EmptyState icon={view.search ? SearchX : ListX} title="No item matches" actions={showAll}>
      {view.search
        ? `Nothing here holds “${view.search}”. The search looks in the input, and in the first 2,000 characters of each result.`
        : "No item passes this filter."}
    </EmptyState>
  );
}
