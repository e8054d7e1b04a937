import { Group, Paper, Text, TextInput, Title } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Repeat, Search, SearchX } from "lucide-react";
import { useState } from "react";
import { useImport } from "../flows/useImport";
import { Page } from "../shell/Page";
import { usePageTitle } from "../shell/pageTitle";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { Pager } from "../ui/Pager";
import { DeletedFlows } from "./DeletedFlows";
import { Examples } from "./Examples";
import { FlowsTable } from "./FlowsTable";
import { NewFlowButtons } from "./NewFlowButtons";
import { RecentRuns } from "./RecentRuns";
import { StartFromFile } from "./StartFromFile";
import { PAGE_SIZE, useFlows } from "./useFlows";
import { useWorkspace } from "./useWorkspace";
import { WorkspacePicker } from "./WorkspacePicker";

export function HomePage() {
  const [typed, setTyped] = useState("");
  const [offset, setOffset] = useState(0);
  const [search] = useDebouncedValue(typed.trim(), 200);
  const { data, error, isPending, refetch } = useFlows({ search, offset });
  const { id: workspace, canEdit } = useWorkspace();
  const importing = useImport(workspace);
  usePageTitle("Flows");

  if (isPending) {
    return (
      <Page section="flows" actions={<WorkspacePicker />}>
        <Loading />
      </Page>
    );
  }
  const hasNone = data?.count === 0 && !data.search;
  return (
    <Page section="flows" actions={<WorkspacePicker />}>
      {canEdit && <StartFromFile isWelcome={hasNone} onFlowFile={importing.importFile} />}
      {importing.parts}
      {hasNone && canEdit ? (
        <Group gap="xs" justify="center">
          <Text size="sm" c="dimmed">
            Or start without a file:
          </Text>
          <NewFlowButtons importing={importing} />
          <DeletedFlows />
        </Group>
      ) : (
        <Group gap="xs" mt={canEdit ? "xs" : 0}>
          <Title order={1} mr="auto">
            Flows
          </Title>
          {canEdit && <DeletedFlows />}
          <TextInput
            type="search"
            aria-label="Search flows"
            placeholder="Search flows"
            leftSection={<Search size={15} />}
            value={typed}
            onChange={({ target }) => {
              setTyped(target.value);
              setOffset(0);
            }}
          />
          {canEdit && <NewFlowButtons importing={importing} />}
        </Group>
      )}
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {hasNone && !canEdit && (
        <Paper withBorder>
          <EmptyState icon={Repeat} title="No flows yet">
            A flow runs the same steps on every item of a list. Those that the editors of your workspace build
            will appear here.
          </EmptyState>
        </Paper>
      )}
      {data?.count === 0 && data.search && (
        <Paper withBorder>
          <EmptyState icon={SearchX} title="No flow matches">
            No name contains “{data.search}”. Try a shorter word.
          </EmptyState>
        </Paper>
      )}
      {data && data.count > 0 && (
        <>
          <FlowsTable flows={data.results} />
          <Pager count={data.count} size={PAGE_SIZE} offset={offset} onChange={setOffset} />
          {!search && <RecentRuns />}
        </>
      )}
      {canEdit && !search && <Examples />}
    </Page>
  );
}
