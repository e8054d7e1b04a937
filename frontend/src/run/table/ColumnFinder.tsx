import { Group, Text } from "@mantine/core";
import { useState } from "react";
import { formatCount } from "../../ui/format";
import { SearchBox } from "./SearchBox";

interface Props {
  leftOut: number;
  named: string;
  onFind: (name: string) => void;
}

/** Appears once the table has more columns than it can show, and reaches the others by name. */
export function ColumnFinder({ leftOut, named, onFind }: Props) {
  const [isNeeded, setNeeded] = useState(false);
  if (leftOut > 0 && !isNeeded) setNeeded(true);
  if (!isNeeded) return null;
  return (
    <Group gap="xs" px="md" pb="sm">
      <SearchBox label="Find columns" value={named} onSearch={onFind} />
      <Text size="sm" c="dimmed" aria-live="polite">
        {leftOut > 0 &&
          `${formatCount(leftOut)} more ${leftOut === 1 ? "column is" : "columns are"} not shown. Downloads have them all.`}
      </Text>
    </Group>
  );
}
