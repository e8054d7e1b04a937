import { Badge, Button, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { Play, Sparkles } from "lucide-react";
import { useNavigate } from "react-router";
import { type Example, openExample } from "../api/examples";
import { startRun } from "../api/flows";
import { useAction } from "../api/useAction";
import { notifyError } from "../ui/notifyError";
import { useWorkspace } from "./useWorkspace";

export function ExampleCard({ example }: { example: Example }) {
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
