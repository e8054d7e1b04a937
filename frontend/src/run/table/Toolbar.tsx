import { Group, Text } from "@mantine/core";
import type { ItemCounts, OutlineNode, Run } from "../../api/types";
import { formatCount } from "../../ui/format";
import { hasEnded } from "../progress";
import { useView } from "../useView";
import { Conditions } from "./Conditions";
import type { Column } from "./columns";
import { isSifted, withFilter } from "./filters";
import { LoopSwitcher } from "./LoopSwitcher";
import { SearchBox } from "./SearchBox";
import { StateFilter } from "./StateFilter";

interface Props {
  run: Run;
  loop: OutlineNode;
  counts: ItemCounts;
  /** The number of rows, once it is known. */
  found: number | undefined;
  columns: Column[];
}

export function Toolbar({ run, loop, counts, found, columns }: Props) {
  const [view, setView] = useView();
  return (
    <Group gap="xs" px="md" pb="sm">
      <StateFilter
        counts={counts}
        ended={hasEnded(run.status)}
        value={view.state}
        onChange={(state) => setView(withFilter(view, { state, cause: undefined }))}
      />
      <Conditions
        where={view.where ?? {}}
        columns={columns}
        onChange={(where) => setView(withFilter(view, { where }))}
      />
      <LoopSwitcher run={run} loop={loop} />
      <Group gap="xs" ml="auto" wrap="nowrap">
        <Text role="status" aria-label="Matches" size="sm" c="dimmed">
          {isSifted(view) &&
            (found === undefined
              ? "Searching…"
              : `${formatCount(found)} ${found === 1 ? "match" : "matches"}`)}
        </Text>
        <SearchBox
          label="Search items"
          hotkey="/"
          value={view.search ?? ""}
          onSearch={(search) => setView(withFilter(view, { search }))}
        />
      </Group>
    </Group>
  );
}
