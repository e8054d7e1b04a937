import { Button, Group, SegmentedControl, Text } from "@mantine/core";
import { ArrowLeft } from "lucide-react";
import { Link } from "react-router";
import type { ItemCounts, OutlineNode, Run } from "../../api/types";
import { hasEnded } from "../../execution/progress";
import { formatPath, STATES, type State, viewSearch } from "../../execution/view";
import { formatCount } from "../../ui/format";
import { Picker } from "../../ui/Picker";
import { begunLoops } from "../outline";
import { useView } from "../useView";
import { Conditions } from "./Conditions";
import type { Column } from "./columns";
import { isFiltered, stateLabel, withFilter } from "./filters";
import { SearchBox } from "./SearchBox";

function LoopSwitcher({ run, loop }: { run: Run; loop: OutlineNode }) {
  const [{ parent }, setView] = useView();
  const loops = begunLoops(run);
  if (parent && loop.parent) {
    const outer = viewSearch({ loop: loop.parent, parent: parent.slice(0, -1), item: parent });
    return (
      <Group gap="xs" fz="sm" c="dimmed">
        {loop.title}, inside item {formatPath(parent)}
        <Button component={Link} to={outer} variant="default" size="xs" leftSection={<ArrowLeft size={14} />}>
          Back to item {formatPath(parent)}
        </Button>
      </Group>
    );
  }
  if (loops.length < 2) return null;
  const options = loops.map(({ id, title, parent: outer }) => {
    const failed = run.loops[id]?.failed;
    const name = loops.some((other) => other.id !== id && other.title === title) ? id : title;
    return {
      value: id,
      label: `${outer ? "↳ " : ""}${name}${failed ? ` (${formatCount(failed)} failed)` : ""}`,
    };
  });
  return (
    <Picker
      label="Loop"
      data={options}
      value={loop.id}
      onChange={({ target }) => setView({ loop: target.value })}
    />
  );
}

interface StateFilterProps {
  counts: ItemCounts;
  ended: boolean;
  value: State | undefined;
  onChange: (state: State | undefined) => void;
}

function StateFilter({ counts, ended, value, onChange }: StateFilterProps) {
  // While the run moves its usual states stay put, so that none slips from under the pointer.
  const usual = ended ? ["succeeded", "failed"] : ["succeeded", "failed", "running", "queued"];
  const options = STATES.filter((state) => usual.includes(state) || counts[state] > 0 || state === value).map(
    (state) => ({
      value: state,
      label: `${stateLabel(state, ended)} ${formatCount(counts[state])}`,
    }),
  );
  return (
    <SegmentedControl
      aria-label="Filter by state"
      withItemsBorders={false}
      data={[{ value: "all", label: `All ${formatCount(counts.total)}` }, ...options]}
      value={value ?? "all"}
      onChange={(chosen) => onChange(STATES.find((state) => state === chosen))}
    />
  );
}

interface ToolbarProps {
  run: Run;
  loop: OutlineNode;
  counts: ItemCounts;
  /** The number of rows, once it is known. */
  found: number | undefined;
  columns: Column[];
}

export function Toolbar({ run, loop, counts, found, columns }: ToolbarProps) {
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
          {isFiltered(view) &&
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
