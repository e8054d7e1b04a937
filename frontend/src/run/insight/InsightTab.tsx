import { Group, Loader, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartBar } from "lucide-react";
import { getInsight, type Insight } from "../../api/reports";
import type { OutlineNode, Run } from "../../api/types";
import { hasEnded } from "../../execution/progress";
import { passOf } from "../../execution/view";
import { EmptyState } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatCount } from "../../ui/format";
import { Loading } from "../../ui/Loading";
import type { TabProps } from "../useView";
import { useView } from "../useView";
import { Agreement } from "./Agreement";
import { ColumnPickers, LoopPicker } from "./controls";
import classes from "./insight.module.css";
import { useRefetchWhileRunning } from "./useRefetchWhileRunning";
import { Values } from "./Values";

function describeLeftOut({ total, succeeded, failed }: Insight): string {
  const counts = [
    [failed, "failed"],
    [total - succeeded - failed, "not finished"],
  ] as const;
  const parts = counts
    .filter(([count]) => count > 0)
    .map(([count, state]) => `${formatCount(count)} ${state}`);
  return parts.length > 0 ? `Not counted: ${parts.join(", ")}` : "";
}

function LoopInsight({ run, loop }: { run: Run; loop: OutlineNode }) {
  const [{ parent, column, expected }] = useView();
  const asked = { ...passOf(loop.id, parent), column, expected };
  const query = useQuery({
    queryKey: ["insight", run.id, asked],
    queryFn: ({ signal }) => getInsight(run.id, asked, signal),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
  });
  useRefetchWhileRunning(query, run.status);
  const { data: insight, error, isPlaceholderData } = query;
  return (
    <div className={classes.tab}>
      <Group gap="md" mih={30}>
        <LoopPicker run={run} loop={loop} />
        {insight && <ColumnPickers run={run} loop={loop} choice={insight} />}
        {isPlaceholderData && <Loader size="xs" role="status" aria-label="Counting" />}
        <Text size="sm" c="dimmed" ml="auto">
          {insight && describeLeftOut(insight)}
        </Text>
      </Group>
      {error && <ErrorNotice error={error} onRetry={query.refetch} />}
      {query.isPending && <Loading />}
      {insight?.succeeded === 0 && (
        <EmptyState icon={ChartBar} title="No results to chart">
          {hasEnded(run.status)
            ? "No item of this loop succeeded. The table shows what became of each."
            : "The values are counted here as items finish."}
        </EmptyState>
      )}
      {insight && insight.succeeded > 0 && (
        <div className={classes.cards} aria-busy={isPlaceholderData}>
          <Values insight={insight} />
          {(insight.agreement || insight.columns.some(({ node }) => node === null)) && (
            <Agreement run={run} loop={loop} insight={insight} />
          )}
        </div>
      )}
    </div>
  );
}

export default function InsightTab({ run, loop }: TabProps) {
  return loop && <LoopInsight key={loop.id} run={run} loop={loop} />;
}
