import { Group, Skeleton, Stack } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ListX } from "lucide-react";
import type { Iteration, OutlineNode, Run } from "../api/types";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { countCells } from "./map/cells";
import { ItemMap } from "./map/ItemMap";
import { hasEnded } from "./progress";
import { failuresQuery, mapQuery } from "./queries";
import { FailureGroups } from "./table/FailureGroups";
import { ItemTable } from "./table/ItemTable";
import { LoopSwitcher } from "./table/LoopSwitcher";
import { StateFilter } from "./table/StateFilter";
import { useChooseItem } from "./useChooseItem";
import { useView } from "./useView";
import { itemQueryOf, passOf } from "./view";

/** The map, failures and table of one loop, or of one pass of an inner loop. */
export function LoopItems({ run, loop }: { run: Run; loop: OutlineNode | undefined }) {
  return loop && <Items run={run} loop={loop} />;
}

function Items({ run, loop }: { run: Run; loop: OutlineNode }) {
  const [view, setView] = useView();
  const chooseItem = useChooseItem(run, loop.id);
  const chooseRow = useCallbackRef(({ iteration }: Iteration, row: number) =>
    setView({ ...view, item: iteration, row }),
  );
  const ended = hasEnded(run.status);
  const unfiltered = { loop: view.loop, parent: view.parent };
  const pass = passOf(loop.id, view.parent);
  const query = itemQueryOf(pass, view, ended);
  const map = useQuery(mapQuery(run.id, pass));
  const failures = useQuery(failuresQuery(run.id, pass));

  const failed = [map, failures].find(({ isLoadingError }) => isLoadingError);
  if (failed?.error)
    return (
      <Stack p="md">
        <ErrorNotice error={failed.error} onRetry={failed.refetch} />
      </Stack>
    );

  const passCounts = pass.parent && map.data !== undefined ? countCells(map.data) : undefined;
  // The run's counts sum over all passes of an inner loop.
  const counts = pass.parent ? passCounts : run.loops[loop.id];
  if (!counts) return <Loading />;
  const count = view.cause
    ? (failures.data?.find(({ cause }) => cause === view.cause)?.count ?? 0)
    : counts[view.state ?? "total"];
  const acrossPasses = loop.parent && !pass.parent;

  return (
    <>
      <Stack gap="sm" px="md" pb="sm">
        {counts.total > 0 &&
          (map.data ? (
            <ItemMap
              cells={map.data}
              chosen={acrossPasses ? undefined : view.item?.at(-1)}
              onChoose={(position) => chooseItem(unfiltered, position)}
            />
          ) : (
            <Skeleton height={40} />
          ))}
        {failures.data && failures.data.length > 0 && (
          <FailureGroups
            total={counts.failed}
            failures={failures.data}
            chosen={view.cause}
            onChoose={(cause) => setView({ ...unfiltered, state: cause ? "failed" : undefined, cause })}
          />
        )}
        <Group justify="space-between" gap="xs">
          <StateFilter
            counts={counts}
            ended={ended}
            value={view.state}
            onChange={(state) => setView({ ...unfiltered, state })}
          />
          <LoopSwitcher run={run} loop={loop} />
        </Group>
      </Stack>
      {count > 0 ? (
        <ItemTable
          key={JSON.stringify(query)}
          run={run}
          loop={loop}
          query={query}
          count={count}
          view={view}
          onChoose={chooseRow}
        />
      ) : (
        <EmptyState icon={ListX} title="No items here">
          {counts.total
            ? "No item matches this filter. Choose All to see every item."
            : "This loop has had nothing to go through."}
        </EmptyState>
      )}
    </>
  );
}
