import { ArrowDown, ArrowUp } from "lucide-react";
import { memo } from "react";
import type { OutlineNode } from "../../api/types";
import { KindIcon } from "../../ui/KindIcon";
import type { Column } from "./columns";
import classes from "./ItemTable.module.css";

interface Props {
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

export const Headings = memo(function Headings({ columns, sort, onSort }: Props) {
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
            <th key={key} scope="col" aria-sort={direction}>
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
