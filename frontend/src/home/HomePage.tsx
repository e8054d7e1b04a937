import { Anchor, Button, Group, NativeSelect, Paper, Text, TextInput, Title } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Plus, Repeat, Search, SearchX, Upload } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { createFlow } from "../api/flows";
import { useAction } from "../api/useAction";
import { useImport } from "../flows/useImport";
import { RunsTable } from "../run/list/RunsTable";
import { useRuns } from "../run/list/useRuns";
import { ShareButton } from "../sharing/ShareButton";
import { Page, usePageTitle } from "../shell/Page";
import { useWorkspace } from "../shell/workspaces";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice, notifyError } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { Pager } from "../ui/Pager";
import { DeletedFlows } from "./DeletedFlows";
import { Examples } from "./Examples";
import { FlowsTable } from "./FlowsTable";
import { BLANK_FLOW } from "./newFlows";
import { StartFromFile } from "./StartFromFile";
import { PAGE_SIZE, useFlows } from "./useFlows";

function WorkspacePicker() {
  const { id, choices, choose } = useWorkspace();
  if (choices.length < 2) return null;
  return (
    <NativeSelect
      aria-label="Workspace"
      size="xs"
      maw={200}
      data={choices.map((choice) => ({ value: String(choice.id), label: choice.name }))}
      value={id}
      onChange={({ target }) => choose(Number(target.value))}
    />
  );
}

function NewFlowButtons({ importing }: { importing: ReturnType<typeof useImport> }) {
  const navigate = useNavigate();
  const workspace = useWorkspace();
  const create = useAction({
    mutationFn: () => createFlow(BLANK_FLOW, workspace.id),
    onSuccess: (flow) => navigate(`/flows/${flow.id}`),
    onError: notifyError,
  });
  return (
    <>
      <Button
        variant="default"
        leftSection={<Upload size={15} />}
        loading={importing.isPending}
        onClick={importing.choose}
      >
        Import
      </Button>
      <Button
        variant="default"
        leftSection={<Plus size={15} />}
        loading={create.isPending || create.isSuccess}
        onClick={() => create.mutate()}
      >
        New flow
      </Button>
    </>
  );
}

function RecentRuns() {
  const { data, error, refetch } = useRuns({ workspace: useWorkspace().id, limit: 5 });
  if (!error && !data?.count) return null;
  return (
    <>
      <Group justify="space-between" mt="md">
        <Title order={2}>Recent runs</Title>
        <Anchor component={Link} to="/runs" size="sm">
          See all runs
        </Anchor>
      </Group>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {data && <RunsTable runs={data.results} showFlow />}
    </>
  );
}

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
      <Page section="flows" share={<ShareButton workspace={workspace} />} actions={<WorkspacePicker />}>
        <Loading />
      </Page>
    );
  }
  const hasNone = data?.count === 0 && !data.search;
  return (
    <Page section="flows" share={<ShareButton workspace={workspace} />} actions={<WorkspacePicker />}>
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
