import { Button, Group, Paper, Text, Title } from "@mantine/core";
import { Play, SearchX } from "lucide-react";
import { Link, useSearchParams } from "react-router";
import { EmptyState } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatPlural } from "../../ui/format";
import { Loading } from "../../ui/Loading";
import { Pager } from "../../ui/Pager";
import { type Filters, PAGE_SIZE, queryFor, readFilters, writeFilters } from "./filters";
import { RunFilters } from "./RunFilters";
import { RunsTable } from "./RunsTable";
import { useRuns } from "./useRuns";

function NoRuns({ flow }: { flow?: string }) {
  return (
    <EmptyState
      icon={Play}
      title={flow ? "This flow has not run yet" : "Nothing has run yet"}
      actions={
        <Button component={Link} to={flow ? `/flows/${flow}` : "/"}>
          {flow ? "Open the canvas" : "See your flows"}
        </Button>
      }
    >
      Run {flow ? "it" : "a flow"} from the canvas. Every run is kept here, with the result of each item.
    </EmptyState>
  );
}

/** The runs of one flow, or of all, under the filters in the address. */
export function RunList({ flow }: { flow?: string }) {
  const [params, setParams] = useSearchParams();
  const { filters, offset } = readFilters(params);
  const show = (next: Filters, at?: number) => setParams(writeFilters(next, at), { replace: true });
  // The page follows the address a moment later, and a quick second change must not undo the first.
  const current = () => readFilters(new URLSearchParams(window.location.search)).filters;
  const query = queryFor({ ...filters, flow: flow ?? filters.flow });
  const { data, error, isPending, isPlaceholderData, refetch } = useRuns({
    ...query,
    limit: PAGE_SIZE,
    offset,
  });
  const isFiltered = Object.values(filters).some(Boolean);
  return (
    <>
      <Group gap="sm" align="baseline">
        <Title order={1}>Runs</Title>
        <Text role="status" size="sm" c="dimmed">
          {isPlaceholderData ? "Loading…" : data && formatPlural(data.count, "run")}
        </Text>
      </Group>
      <RunFilters
        filters={filters}
        choosesFlow={!flow}
        onChange={(change) => show({ ...current(), ...change })}
        onClear={() => show({})}
      />
      {isPending && <Loading />}
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {data?.count === 0 && !isPlaceholderData && (
        <Paper withBorder>
          {isFiltered ? (
            <EmptyState icon={SearchX} title="No run matches">
              Loosen a filter, or clear them all.
            </EmptyState>
          ) : (
            <NoRuns flow={flow} />
          )}
        </Paper>
      )}
      {data && data.count > 0 && (
        <>
          <RunsTable runs={data.results} showFlow={!flow} />
          <Pager count={data.count} size={PAGE_SIZE} offset={offset} onChange={(at) => show(current(), at)} />
        </>
      )}
    </>
  );
}
