import { ActionIcon, Button, Code, Group, Paper, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { KeyRound, Trash2 } from "lucide-react";
import { ErrorNotice } from "../ui/ErrorNotice";

interface Props {
  name: string;
  facts: string[];
  fault?: string | null;
  onEdit?: () => void;
  onDelete?: () => void;
}

export function SecretCard({ name, facts, fault, onEdit, onDelete }: Props) {
  return (
    <Paper component="section" aria-label={name} withBorder p="md">
      <Stack gap="sm">
        <Group gap="sm">
          <ThemeIcon variant="light" color="cyan" size={36} aria-hidden>
            <KeyRound size={18} />
          </ThemeIcon>
          <Stack gap={2} flex="1 1 14rem" miw={0} style={{ overflowWrap: "anywhere" }}>
            <Group gap="xs">
              <Title order={2} size="h3">
                {name}
              </Title>
              <Code>{`{{ secrets.${name} }}`}</Code>
            </Group>
            <Text size="sm" c="dimmed">
              {facts.join(" · ")}
            </Text>
          </Stack>
          <Group gap="xs">
            {onEdit && (
              <Button variant="default" size="xs" onClick={onEdit}>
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
        {fault && <ErrorNotice error={new Error(fault)} />}
      </Stack>
    </Paper>
  );
}
