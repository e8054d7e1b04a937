import { Group, Paper, Stack, Text } from "@mantine/core";
import type { Ask } from "../../api/types";
import { KindIcon } from "../../ui/KindIcon";
import { Section } from "../../ui/Section";
import { Value } from "../../ui/Value";
import classes from "./Question.module.css";

/** The item, and beside it what the steps before the question made of it. */
export function Evidence({ ask: { item, drafts } }: { ask: Ask }) {
  return (
    <div className={classes.evidence}>
      {item !== null && (
        <Section title="Item">
          <Paper withBorder p="sm">
            <Value value={item} />
          </Paper>
        </Section>
      )}
      {drafts.length > 0 && (
        <Section title="Draft">
          {drafts.map(({ node, title, kind, output }) => (
            <Paper key={node} withBorder p="sm">
              <Stack gap={8}>
                <Group gap={8} wrap="nowrap">
                  <KindIcon kind={kind} size={22} />
                  <Text size="sm" fw={600} truncate>
                    {title}
                  </Text>
                </Group>
                <Value value={output} />
              </Stack>
            </Paper>
          ))}
        </Section>
      )}
    </div>
  );
}
