import { Box, Button, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ListX, SearchX } from "lucide-react";
import { getTablePage } from "../api/runs";
import type { OutlineNode, Run } from "../api/types";
import { hasEnded } from "../execution/progress";
import { mapQuery } from "../execution/queries";
import { itemQueryOf, passOf } from "../execution/view";
import { useScoring } from "../scoring/useScoring";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice, notifyError } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { ItemMap } from "./map/ItemMap";
import { filterCounts } from "./summary/filterCounts";
import { FailureGroups } from "./table/FailureGroups";
import { isFiltered, unfiltered } from "./table/filters";
import { ItemTable } from "./table/ItemTable";
import { Toolbar } from "./table/Toolbar";
import { useChooseItem, useView } from "./useView";

function NoItems({ total }: { total: number }) {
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
        ? `Nothing here holds “${view.search}”. The search looks in the input and in each result.`
        : "No item passes this filter."}
    </EmptyState>
  );
}

/** The map, failures and table of one loop, or of one pass of an inner loop. */
export function LoopItems({ run, loop }: { run: Run; loop: OutlineNode | undefined }) {
  const [{ parent }] = useView();
  return loop && <Items key={`${loop.id} ${parent?.join() ?? ""}`} run={run} loop={loop} />;
}

function Items({ run, loop }: { run: Run; loop: OutlineNode }) {
  const [view] = useView();
  const chooseItem = useChooseItem(run, loop.id);
  const pass = passOf(loop.id, view.parent);
  // The run's counts sum over all passes of an inner loop. A map of one square has those of this one.
  const passMap = useQuery({ ...mapQuery(run.id, pass, 1), enabled: pass.parent !== undefined });
  const byState = pass.parent ? passMap.data?.counts : run.loops[loop.id];
  const reused = pass.parent ? passMap.data?.reused : run.reused_rows[loop.id];
  const unchanged = pass.parent ? passMap.data?.unchanged : run.unchanged_rows[loop.id];
  const counts = byState && filterCounts(byState, reused ?? 0, unchanged ?? 0);
  const scoring = useScoring(run.flow, run.id, loop.id).data;
  if (passMap.isLoadingError) {
    return (
      <Box p="md">
        <ErrorNotice error={passMap.error} onRetry={passMap.refetch} />
      </Box>
    );
  }
  if (!counts) return <Loading />;

  const isWholeList = !(view.state || view.cause || view.sort || view.unnest || isFiltered(view));
  const isOnePass = !loop.parent || pass.parent;
  async function chooseSquare(position: number): Promise<void> {
    const { unnest } = view;
    if (!unnest) return chooseItem(unfiltered(view), position);
    const at = (
      await getTablePage(run.id, { ...pass, offset: position, limit: 1 })
    ).results[0]?.iteration.join();
    if (at)
      chooseItem(unfiltered(view), (await getTablePage(run.id, { ...pass, unnest, at, limit: 1 })).offset);
  }
  return (
    <>
      <Stack gap="sm" px="md" pb="sm">
        {counts.total > 1 && (
          <ItemMap
            run={run}
            pass={pass}
            total={counts.total}
            chosen={isOnePass ? view.item?.at(-1) : isWholeList ? view.row : undefined}
            onChoose={(position) => chooseSquare(position).catch(notifyError)}
          />
        )}
        {counts.failed > 0 && <FailureGroups run={run} pass={pass} failed={counts.failed} />}
      </Stack>
      <ItemTable
        run={run}
        loop={loop}
        query={itemQueryOf(pass, view, hasEnded(run.status))}
        counted={view.cause || view.unnest || isFiltered(view) ? undefined : counts[view.state ?? "total"]}
        scoring={scoring}
        toolbar={(table) => <Toolbar run={run} loop={loop} counts={counts} scoring={scoring} {...table} />}
        empty={<NoItems total={counts.total} />}
      />
    </>
  );
}
