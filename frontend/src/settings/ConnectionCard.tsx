import { ActionIcon, Badge, Button, Group, Paper, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Plug, Trash2 } from "lucide-react";
import type { ConnectionTest } from "../api/connections";
import type { Connection } from "../api/types";
import { ErrorNotice } from "../ui/ErrorNotice";
import { TestResult } from "./TestResult";

interface Props {
  connection: Pick<Connection, "name" | "base_url" | "has_key" | "default_model" | "is_default" | "fault">;
  terms: string[];
  onTest?: () => Promise<ConnectionTest>;
  onEdit?: () => void;
  onDelete?: () => void;
}

export function ConnectionCard({ connection, terms, onTest, onEdit, onDelete }: Props) {
  const { name, base_url, has_key, default_model, is_default, fault } = connection;
  const test = useMutation({ mutationFn: onTest });
  const facts = [base_url, default_model || "No default model", has_key ? "Key set" : "No key"];

  function edit() {
    test.reset();
    onEdit?.();
  }

  return (
    <Paper component="section" aria-label={name} withBorder p="md">
      <Stack gap="sm">
        <Group gap="sm" align="start">
          <ThemeIcon variant="light" color="grape" size={36} aria-hidden>
            <Plug size={18} />
          </ThemeIcon>
          <Stack gap={2} flex="1 1 14rem" miw={0} style={{ overflowWrap: "anywhere" }}>
            <Group gap="xs">
              <Title order={2} size="h3">
                {name}
              </Title>
              {is_default && <Badge>Default</Badge>}
            </Group>
            <Text size="sm" c="dimmed">
              {facts.filter(Boolean).join(" · ")}
            </Text>
            {terms.length > 0 && (
              <Text size="sm" c="dimmed">
                {terms.join(" · ")}
              </Text>
            )}
          </Stack>
          <Group gap="xs">
            {onTest && (
              <Button variant="default" size="xs" loading={test.isPending} onClick={() => test.mutate()}>
                Test
              </Button>
            )}
            {onEdit && (
              <Button variant="default" size="xs" onClick={edit}>
                Edit
              </Button>
            )}
            {onDelete && (
              <ActionIcon variant="default" size={30} aria-label={`Delete ${name}`} onClick={onDelete}>
                <Trash2 size={15} />
              </ActionIcon>
            )}
          </Group>
        </Group>
        {fault && !test.data && <ErrorNotice error={new Error(fault)} />}
        {test.error && <ErrorNotice error={test.error} />}
        {test.data && <TestResult result={test.data} model={default_model} />}
      </Stack>
    </Paper>
  );
}
