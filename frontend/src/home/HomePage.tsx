import { Group, Paper, TextInput, Title } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Repeat, Search, SearchX } from "lucide-react";
import { useState } from "react";
import { listFlows } from "../api/flows";
import { useSession } from "../api/session";
import { listRefreshInterval } from "../run/list/useRuns";
import { Page } from "../shell/Page";
import { usePageTitle } from "../shell/pageTitle";
import { EmptyState } from "../ui/EmptyState";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { Pager } from "../ui/Pager";
import { Examples } from "./Examples";
import { FlowsTable } from "./FlowsTable";
import { NewFlowButtons } from "./NewFlowButtons";
import { RecentRuns } from "./RecentRuns";

const PAGE_SIZE = 10;

export function HomePage() {
  const [wanted, setWanted] = useState({ search: "", offset: 0 });
  const [search] = useDebouncedValue(wanted.search.trim(), 200);
  const query = { search, offset: wanted.offset, limit: PAGE_SIZE };
  const { data, error, isPending, refetch } = useQuery({
    queryKey: ["flows", query],
    queryFn: async () => ({ search, ...(await listFlows(query)) }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      listRefreshInterval(state.data?.results.flatMap((flow) => flow.last_run ?? [])),
  });
  const workspaces = useSession().data?.workspaces ?? [];
  // With no workspace yet, the server either makes the first one or says whom to ask.
  const canCreate = workspaces.length === 0 || workspaces.some(({ role }) => role === "editor");
  usePageTitle("Flows");

  if (isPending)
    return (
      <Page>
        <Loading />
      </Page>
    );
  if (data?.count === 0 && !data.search) {
    return (
      <Page>
        <Title order={1}>Flows</Title>
        <Paper withBorder>
          <EmptyState
            icon={Repeat}
            title={canCreate ? "Build your first flow" : "No flows yet"}
            actions={canCreate && <NewFlowButtons />}
          >
            A flow runs the same steps on every item of a list.{" "}
            {canCreate
              ? "Attach a CSV file, drag a loop and a model step onto the canvas, then watch the rows fill in."
              : "Those that the editors of your workspace build will appear here."}
          </EmptyState>
        </Paper>
        {canCreate && <Examples />}
      </Page>
    );
  }
  return (
    <Page>
      <Group gap="xs">
        <Title order={1} mr="auto">
          Flows
        </Title>
        <TextInput
          type="search"
          aria-label="Search flows"
          placeholder="Search flows"
          leftSection={<Search size={15} />}
          value={wanted.search}
          onChange={(event) => setWanted({ search: event.target.value, offset: 0 })}
        />
        {canCreate && <NewFlowButtons />}
      </Group>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {data?.count === 0 && (
        <EmptyState icon={SearchX} title="No flow matches">
          No name contains “{data.search}”. Try a shorter word.
        </EmptyState>
      )}
      {data && data.count > 0 && (
        <>
          <FlowsTable flows={data.results} />
          <Pager
            count={data.count}
            size={PAGE_SIZE}
            offset={wanted.offset}
            onChange={(offset) => setWanted({ ...wanted, offset })}
          />
          <RecentRuns />
        </>
      )}
      {canCreate && !search && <Examples />}
    </Page>
  );
}
