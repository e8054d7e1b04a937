import { Badge, Group, Table, Text } from "@mantine/core";
import type { FlowSummary } from "../api/types";
import { hasBackup } from "../editor/state/backup";
import { describeProgress } from "../execution/progress";
import { useDeletion } from "../flows/useDeletion";
import { ListTable, RowLink } from "../ui/ListTable";
import { StatusBadge, statusOf } from "../ui/StatusBadge";
import { TimeAgo } from "../ui/TimeAgo";
import { FlowRowMenu } from "./FlowRowMenu";

export function FlowsTable({ flows }: { flows: FlowSummary[] }) {
  const deletion = useDeletion();
  return (
    <>
      <ListTable label="Flows" headings={["Name", "Last run", "Edited"]} hasActions>
        {flows.map((flow) => {
          const { id, name, last_run, updated_at, published_version } = flow;
          return (
            <Table.Tr key={id}>
              <Table.Td w="45%">
                <Group gap="0 8px">
                  <RowLink to={`/flows/${id}`}>{name}</RowLink>
                  {published_version !== null && <Badge color="gray">Published</Badge>}
                  {hasBackup(id) && <Badge color="yellow">Open it to save your edits</Badge>}
                </Group>
              </Table.Td>
              <Table.Td c="dimmed">
                {last_run ? (
                  <Group gap="xs">
                    <StatusBadge status={statusOf(last_run)} />
                    <Text size="sm">
                      {last_run.trial && "Trial: "}
                      {describeProgress(last_run)}
                    </Text>
                  </Group>
                ) : (
                  "Not run yet"
                )}
              </Table.Td>
              <Table.Td c="dimmed">
                <TimeAgo time={updated_at} />
              </Table.Td>
              <Table.Td w={1} py={0} px="xs">
                <FlowRowMenu flow={flow} onDelete={() => deletion.remove(flow)} />
              </Table.Td>
            </Table.Tr>
          );
        })}
      </ListTable>
      {deletion.question}
    </>
  );
}
