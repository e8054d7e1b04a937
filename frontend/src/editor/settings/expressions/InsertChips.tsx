import { Group, Menu, Text, Tooltip } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import { useState } from "react";
import type { Name } from "../../../api/types";
import { TextButton } from "../../forms/controls";
import { NameChipButton } from "../../NameChip";
import { isColumn } from "../useScope";
import { NameOption } from "./NameOption";
import { columnAsText, describeValue, dragging, shortName } from "./names";

const FEWEST_CHIPS = 6;
const MOST_CHIPS = 12;

type ChipProps = { name: Name; onInsert: (expression: string) => void };

function Chip({ name, onInsert }: ChipProps) {
  return (
    <Tooltip label={describeValue(name)} disabled={!describeValue(name)} multiline maw={300}>
      <NameChipButton
        aria-label={`Insert ${name.expression}`}
        onClick={() => onInsert(name.expression)}
        {...dragging(name)}
      >
        {shortName(name)}
      </NameChipButton>
    </Tooltip>
  );
}

function textColumns({ paths = [] }: Name) {
  return paths.filter(({ type }) => type !== "object");
}

/** A list, which a prompt mostly needs one column of. */
function ListChip({ name, onInsert }: ChipProps) {
  return (
    // Inserting puts the focus in the text, where it is to stay.
    <Menu position="bottom-start" width={290} returnFocus={false}>
      <Menu.Target>
        <NameChipButton aria-label={`Insert ${name.expression}`} {...dragging(name)}>
          {shortName(name)}
          <ChevronDown size={12} style={{ margin: "0 -2px -2px 2px" }} />
        </NameChipButton>
      </Menu.Target>
      <Menu.Dropdown mah={320} style={{ overflowY: "auto" }}>
        <Menu.Label>One column of every row, as text</Menu.Label>
        {textColumns(name).map((column) => (
          <Menu.Item
            key={column.path}
            styles={{ itemLabel: { minWidth: 0 } }}
            onClick={() => onInsert(columnAsText(name, column))}
          >
            <NameOption name={column.path || "Each entry"} value={describeValue(column)} />
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item onClick={() => onInsert(name.expression)}>The whole list, as JSON</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

type Props = { names: Name[]; isProse?: boolean; onInsert: ChipProps["onInsert"] };

export function InsertChips({ names, isProse, onInsert }: Props) {
  const [showsAll, setShowsAll] = useState(false);
  const room = Math.min(MOST_CHIPS, Math.max(FEWEST_CHIPS, names.filter(isColumn).length));
  const shown = showsAll ? names : names.slice(0, room);
  return (
    <Group gap={5}>
      <Text size="xs" c="dimmed">
        Insert
      </Text>
      {shown.map((name) => {
        const Shown = isProse && textColumns(name).length ? ListChip : Chip;
        return <Shown key={name.expression} name={name} onInsert={onInsert} />;
      })}
      {shown.length < names.length && (
        <TextButton onClick={() => setShowsAll(true)}>{names.length - shown.length} more</TextButton>
      )}
    </Group>
  );
}
