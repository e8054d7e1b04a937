import { Group, Text } from "@mantine/core";
import { ArrowDown, ArrowUp } from "lucide-react";
import { memo, useState } from "react";
import type { OutlineNode } from "../../api/types";
import { formatCount } from "../../ui/format";
import { KindIcon } from "../../ui/KindIcon";
import type { Column } from "./columns";
import classes from "./ItemTable.module.css";
import { SearchBox } from "./SearchBox";

interface HeadingsProps {
  columns: Column[];
  sort: string | undefined;
  onSort: (sort: string | undefined) => void;
}

/** Ascending, descending, and back to the list's own order. */
function nextSort(sort: string | undefined, key: string): string | undefined {
  if (sort === `-${key}`) return undefined;
  if (key === "index") return sort ? undefined : "-index";
  return sort === key ? `-${key}` : key;
}

export const Headings = memo(function Headings({ columns, sort, onSort }: HeadingsProps) {
  const headings: { key: string; name: string; node?: OutlineNode }[] = [
    { key: "index", name: "#" },
    { key: "status", name: "State" },
    ...columns,
    { key: "duration", name: "Time" },
  ];
  return (
    <thead className={classes.head}>
      <tr className={classes.row} aria-rowindex={1}>
        {headings.map(({ key, name, node }) => {
          const direction = sort === key ? "ascending" : sort === `-${key}` ? "descending" : undefined;
          const Arrow = direction === "ascending" ? ArrowUp : ArrowDown;
          return (
            <th key={key} scope="col" data-column={key} aria-sort={direction}>
              <button
                type="button"
                className={classes.heading}
                title={`Sort by ${key === "index" ? "number" : name}`}
                onClick={() => onSort(nextSort(sort, key))}
              >
                {node && <KindIcon kind={node.kind} size={18} />}
                <span>{name}</span>
                {direction && <Arrow size={13} aria-hidden />}
              </button>
            </th>
          );
        })}
      </tr>
    </thead>
  );
});

interface ColumnFinderProps {
  leftOut: number;
  areDownloaded: boolean;
  named: string;
  onFind: (name: string) => void;
}

/** Appears once the table has more columns than it can show, and reaches the others by name. */
export function ColumnFinder({ leftOut, areDownloaded, named, onFind }: ColumnFinderProps) {
  const [isNeeded, setNeeded] = useState(false);
  if (leftOut > 0 && !isNeeded) setNeeded(true);
  if (!isNeeded) return null;
  return (
    <Group gap="xs" px="md" pb="sm">
      <SearchBox label="Find columns" value={named} onSearch={onFind} />
      <Text size="sm" c="dimmed" aria-live="polite">
        {leftOut > 0 &&
          `${formatCount(leftOut)} more ${leftOut === 1 ? "column is" : "columns are"} not shown. ${areDownloaded ? "Downloads have them all." : "Find one to choose it under Columns."}`}
      </Text>
    </Group>
  );
}
