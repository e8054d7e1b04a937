import { Group, Table, Text } from "@mantine/core";
import type { FlowSummary } from "../api/types";
import { describeProgress } from "../run/progress";
import { ListTable, RowLink } from "../ui/ListTable";
import { StatusBadge } from "../ui/StatusBadge";
import { TimeAgo } from "../ui/TimeAgo";

export function FlowsTable({ flows }: { flows: FlowSummary[] }) {
  return (
    <ListTable label="Flows" headings={["Name", "Last run", "Edited"]}>
      {flows.map(({ id, name, last_run, updated_at }) => (
        <Table.Tr key={id}>
          <Table.Td w="45%">
            <RowLink to={`/flows/${id}`}>{name}</RowLink>
          </Table.Td>
          <Table.Td c="dimmed">
            {last_run ? (
              <Group gap="xs">
                <StatusBadge status={last_run.status} />
                <Text size="sm">{describeProgress(last_run)}</Text>
              </Group>
            ) : (
              "Not run yet"
            )}
          </Table.Td>
          <Table.Td c="dimmed">
            <TimeAgo time={updated_at} />
          </Table.Td>
        </Table.Tr>
      ))}
    </ListTable>
  );
}
