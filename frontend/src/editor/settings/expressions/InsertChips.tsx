import { Group, Text, Tooltip } from "@mantine/core";
import { useState } from "react";
import type { Name } from "../../../api/types";
import { NameChipButton } from "../../NameChip";
import { TextButton } from "../controls";
import { isColumn } from "../useScope";
import { describeValue, shortName } from "./describing";
import { dragging } from "./dragging";

const FEWEST_CHIPS = 6;
const MOST_CHIPS = 12;

export function InsertChips({ names, onInsert }: { names: Name[]; onInsert: (name: Name) => void }) {
  const [showsAll, setShowsAll] = useState(false);
  const room = Math.min(MOST_CHIPS, Math.max(FEWEST_CHIPS, names.filter(isColumn).length));
  const shown = showsAll ? names : names.slice(0, room);
  return (
    <Group gap={5}>
      <Text size="xs" c="dimmed">
        Insert
      </Text>
      {shown.map((name) => (
        <Tooltip
          key={name.expression}
          label={describeValue(name)}
          disabled={!describeValue(name)}
          multiline
          maw={300}
        >
          <NameChipButton
            aria-label={`Insert ${name.expression}`}
            onClick={() => onInsert(name)}
            {...dragging(name)}
          >
            {shortName(name)}
          </NameChipButton>
        </Tooltip>
      ))}
      {shown.length < names.length && (
        <TextButton onClick={() => setShowsAll(true)}>{names.length - shown.length} more</TextButton>
      )}
    </Group>
  );
}
