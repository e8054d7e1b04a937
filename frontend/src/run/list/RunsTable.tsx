import { Table, Text } from "@mantine/core";
import type { RunSummary } from "../../api/types";
import { describeProgress, secondsTaken } from "../../execution/progress";
import { formatPath } from "../../execution/view";
import { formatCost, formatDuration } from "../../ui/format";
import { ListTable, RowLink } from "../../ui/ListTable";
import { StatusBadge, statusOf } from "../../ui/StatusBadge";
import { TimeAgo } from "../../ui/TimeAgo";

export function RunsTable({ runs, showFlow }: { runs: RunSummary[]; showFlow?: boolean }) {
  return (
    <ListTable label="Runs" headings={["Run", "State", "Items", "Cost", "Took", "Started"]}>
      {runs.map((run) => {
        const seconds = secondsTaken(run);
        const notes = [
          showFlow ? run.flow_name : `version ${run.version}`,
          run.parent?.iteration.length && `for item ${formatPath(run.parent.iteration)}`,
          run.trial && "trial",
          run.triggered_by && `by ${run.triggered_by}`,
          run.retry_of && "retry",
        ];
        return (
          <Table.Tr key={run.id}>
            <Table.Td>
              <RowLink to={`/runs/${run.id}`}>Run {run.number}</RowLink>
              <Text span size="sm" c="dimmed" ml="xs">
                {notes.filter(Boolean).join(" · ")}
              </Text>
            </Table.Td>
            <Table.Td>
              <StatusBadge status={statusOf(run)} />
            </Table.Td>
            <Table.Td>{describeProgress(run)}</Table.Td>
            <Table.Td c="dimmed">
              {formatCost(run.cost)}
              {run.tokens_estimated && Boolean(run.cost) && " (estimated)"}
            </Table.Td>
            <Table.Td c="dimmed">{seconds !== null && formatDuration(seconds)}</Table.Td>
            <Table.Td c="dimmed">
              <TimeAgo time={run.created_at} />
            </Table.Td>
          </Table.Tr>
        );
      })}
    </ListTable>
  );
}
