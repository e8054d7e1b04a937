import { ActionIcon, Button, Group, Paper, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { type LucideIcon, Trash2 } from "lucide-react";
import type { ReactNode } from "react";

export type CardActions = { onEdit?: () => void; onDelete?: () => void };

interface Props extends CardActions {
  name: string;
  icon: LucideIcon;
  color: string;
  /** Follows the name. */
  tag?: ReactNode;
  /** Lines of short phrases. */
  facts: string[][];
  /** Comes before Edit and Delete. */
  action?: ReactNode;
  children?: ReactNode;
}

/** A connection, a secret or a trigger, in its list. */
export function ResourceCard({
  name,
  icon: Icon,
  color,
  tag,
  facts,
  action,
  onEdit,
  onDelete,
  children,
}: Props) {
  const lines = facts.map((phrases) => phrases.filter(Boolean).join(" · ")).filter(Boolean);
  return (
    <Paper component="section" aria-label={name} withBorder p="md">
      <Stack gap="sm">
        <Group gap="sm" align="start">
          <ThemeIcon variant="light" color={color} size={36} aria-hidden>
            <Icon size={18} />
          </ThemeIcon>
          <Stack gap={2} flex="1 1 14rem" miw={0} style={{ overflowWrap: "anywhere" }}>
            <Group gap="xs">
              <Title order={2} size="h3">
                {name}
              </Title>
              {tag}
            </Group>
            {lines.map((line) => (
              <Text key={line} size="sm" c="dimmed">
                {line}
              </Text>
            ))}
          </Stack>
          <Group gap="xs">
            {action}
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
        {children}
      </Stack>
    </Paper>
  );
}
