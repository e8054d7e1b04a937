import { Button, Group, Paper, Text } from "@mantine/core";
import { useState } from "react";
import type { Failure } from "../../api/types";
import { formatCount, formatPlural } from "../../ui/format";

const SHOWN_AT_FIRST = 3;

interface Props {
  total: number;
  /** Only the commonest causes, so they may not add up to the total. */
  failures: Failure[];
  chosen: string | undefined;
  onChoose: (cause: string | undefined) => void;
}

export function FailureGroups({ total, failures, chosen, onChoose }: Props) {
  const [expanded, setExpanded] = useState(false);
  const shown = failures.filter(({ cause }, rank) => expanded || rank < SHOWN_AT_FIRST || cause === chosen);
  const hidden = failures.length - shown.length;
  return (
    <Paper
      component="section"
      aria-label="Failures by cause"
      px="sm"
      py={6}
      mah={150}
      style={{ overflowY: "auto" }}
      bg="color-mix(in srgb, var(--app-danger) 6%, transparent)"
      bd="1px solid color-mix(in srgb, var(--app-danger) 22%, transparent)"
    >
      <Group gap={6}>
        <Text size="sm" fw={600} c="var(--app-danger)" mr={4}>
          {formatCount(total)} failed
        </Text>
        {shown.map(({ cause, count }) => (
          <Button
            key={cause}
            size="compact-xs"
            radius="xl"
            px="xs"
            maw="min(100%, 460px)"
            title={cause}
            color="red.9"
            variant={cause === chosen ? "filled" : "default"}
            aria-pressed={cause === chosen}
            onClick={() => onChoose(cause === chosen ? undefined : cause)}
          >
            <Text span inherit truncate lh="sm">
              {formatCount(count)} × {cause}
            </Text>
          </Button>
        ))}
        {(hidden > 0 || expanded) && (
          <Button size="compact-xs" variant="subtle" color="gray" onClick={() => setExpanded(!expanded)}>
            {expanded ? "Show fewer" : formatPlural(hidden, "more cause")}
          </Button>
        )}
      </Group>
    </Paper>
  );
}
