import { Badge, Button, Group, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { Play, Sparkles } from "lucide-react";
import { useNavigate } from "react-router";
import { type Example, openExample, startRun, useExamples } from "../api/flows";
import { useAction } from "../api/useAction";
import { useWorkspace } from "../shell/workspaces";
import { ErrorNotice, notifyError } from "../ui/ErrorNotice";

function ExampleCard({ example }: { example: Example }) {
  const { slug, name, description, shows, needs_model } = example;
  const navigate = useNavigate();
  const workspace = useWorkspace();
  const go = useAction({
    mutationFn: async (action: "open" | "run") => {
      const { id } = await openExample(slug, workspace.id);
      return action === "open" ? `/flows/${id}` : `/runs/${(await startRun(id, {})).id}`;
    },
    onSuccess: (address) => navigate(address),
    onError: notifyError,
  });
  const does = (action: "open" | "run") => ({
    loading: go.isPending && go.variables === action,
    disabled: go.isPending || go.isSuccess,
    onClick: () => go.mutate(action),
  });
  return (
    <Paper component="article" aria-label={name} withBorder p="md">
      <Stack gap={6} h="100%">
        <Title order={3}>{name}</Title>
        <Text size="sm">{description}</Text>
        <Text size="xs" c="dimmed">
          {shows.join(" · ")}
        </Text>
        <Group gap={6} mt="auto" pt={8}>
          <Badge
            mr="auto"
            color={needs_model ? "grape" : "gray"}
            leftSection={needs_model && <Sparkles size={12} />}
          >
            {needs_model ? "Needs a model" : "No model needed"}
          </Badge>
          {/* A model costs money, so those examples are seen before they are run. */}
          {!needs_model && (
            <Button
              size="xs"
              variant="light"
              leftSection={<Play size={13} />}
              aria-label={`Run ${name}`}
              {...does("run")}
            >
              Run
            </Button>
          )}
          <Button size="xs" variant="default" aria-label={`Open ${name}`} {...does("open")}>
            Open
          </Button>
        </Group>
      </Stack>
    </Paper>
  );
}

export function Examples() {
  const { data, error, refetch } = useExamples();
  if (!data && !error) return null;
  return (
    <Stack component="section" aria-label="Examples" mt="md">
      <div>
        <Title order={2}>Examples</Title>
        <Text size="sm" c="dimmed">
          Each comes with a little made-up data, and becomes a flow of your own to change.
        </Text>
      </div>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }}>
        {data?.map((example) => (
          <ExampleCard key={example.slug} example={example} />
        ))}
      </SimpleGrid>
    </Stack>
  );
}
