import { Anchor, Button, Group, Paper, SimpleGrid, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { FileArchive } from "lucide-react";
import { useState } from "react";
import type { Run } from "../../api/types";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatPlural } from "../../ui/format";
import { Pager } from "../../ui/Pager";
import { Section } from "../../ui/Section";
import { fileAddress, filesQuery, zipAddress } from "./downloads";

const PAGE_SIZE = 30;

export function SavedFiles({ run }: { run: Run }) {
  const [offset, setOffset] = useState(0);
  const { data, error, refetch } = useQuery({
    ...filesQuery(run, offset, PAGE_SIZE),
    placeholderData: keepPreviousData,
  });
  if (error) return <ErrorNotice error={error} onRetry={refetch} />;
  if (!data?.count) return null;
  return (
    <Section title="Files">
      <Paper withBorder p={10}>
        <Group justify="space-between" mb={6}>
          <Text size="sm" c="dimmed">
            {formatPlural(data.count, "file")}
          </Text>
          <Button
            component="a"
            download
            href={zipAddress(run)}
            variant="default"
            size="xs"
            leftSection={<FileArchive size={14} />}
          >
            Download as a zip
          </Button>
        </Group>
        <SimpleGrid cols={3} verticalSpacing={6}>
          {data.results.map(({ name }) => (
            <Anchor key={name} size="sm" truncate title={name} download href={fileAddress(run, name)}>
              {name}
            </Anchor>
          ))}
        </SimpleGrid>
        <Pager count={data.count} size={PAGE_SIZE} offset={offset} onChange={setOffset} />
      </Paper>
    </Section>
  );
}
