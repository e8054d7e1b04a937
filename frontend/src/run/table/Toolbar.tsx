import { Button, Group, SegmentedControl, Text } from "@mantine/core";
import { ArrowLeft } from "lucide-react";
import { Link } from "react-router";
import type { OutlineNode, Run } from "../../api/types";
import { hasEnded } from "../../execution/progress";
import { formatPath, STATE_FILTERS, type StateFilter, viewSearch } from "../../execution/view";
import { isAtProvider } from "../../execution/waits";
import { formatCount, formatPlural } from "../../ui/format";
import { Picker } from "../../ui/Picker";
import { begunLoops } from "../outline";
import { type FilterCounts, isWorthShowing } from "../summary/filterCounts";
import { useView } from "../useView";
import type { Arranged } from "./arrangement";
import { ColumnsMenu } from "./ColumnsMenu";
import { Conditions } from "./Conditions";
import type { ListColumn } from "./columns";
import { isFiltered, stateLabel, withFilter } from "./filters";
import { OnlyFilters } from "./OnlyFilters";
import { SearchBox } from "./SearchBox";
import type { Scoring } from "./useCursor";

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

/** Appears once a column is known to hold lists. */
function RowPicker({ lists }: { lists: ListColumn[] }) {
  const [view, setView] = useView();
  const options = lists.map(({ key, name }) => ({ value: key, label: name }));
  // An address may name the list by its heading, or name one that this run lacks.
  const chosen = lists.find(({ name }) => name === view.unnest)?.key ?? view.unnest;
  if (chosen && !lists.some(({ key }) => key === chosen))
    options.push({ value: chosen, label: chosen.replace(/^(item|step)\./, "") });
  if (!options.length) return null;
  // The order may be by a column that is about to go.
  const sort = chosen && `${view.sort?.replace(/^-/, "")}.`.startsWith(`${chosen}.`) ? undefined : view.sort;
  return (
    <Picker
      label="One row for each"
      data={[{ value: "", label: "item" }, ...options]}
      value={chosen ?? ""}
      onChange={({ target }) => setView(withFilter(view, { unnest: target.value || undefined, sort }))}
    />
  );
}

interface StatePickerProps {
  counts: FilterCounts;
  ended: boolean;
  atProvider: boolean;
  value: StateFilter | undefined;
  onChange: (state: StateFilter | undefined) => void;
}

function StatePicker({ counts, ended, atProvider, value, onChange }: StatePickerProps) {
  // While the run moves its usual states stay put, so that none slips from under the pointer.
  const usual = ended ? ["succeeded", "failed"] : ["succeeded", "failed", "running", "queued"];
  const shown = STATE_FILTERS.filter(
    (state) => usual.includes(state) || isWorthShowing(state, counts) || state === value,
  );
  const options = shown.map((state) => ({
    value: state,
    label: `${stateLabel(state, ended, atProvider)} ${formatCount(counts[state])}`,
  }));
  return (
    <SegmentedControl
      aria-label="Filter by state"
      withItemsBorders={false}
      data={[{ value: "all", label: `All ${formatCount(counts.total)}` }, ...options]}
      value={value ?? "all"}
      onChange={(chosen) => onChange(STATE_FILTERS.find((state) => state === chosen))}
    />
  );
}

/** What the table knows and its toolbar needs. */
export interface TableFacts {
  /** The number of rows, once it is known. */
  found: number | undefined;
  /** Hidden ones too. */
  columns: Arranged[];
  lists: ListColumn[];
  isWide: boolean;
}

interface ToolbarProps extends TableFacts {
  run: Run;
  loop: OutlineNode;
  counts: FilterCounts;
  scoring: Scoring | undefined;
}

export function Toolbar({ run, loop, counts, scoring, found, columns, lists, isWide }: ToolbarProps) {
  const [view, setView] = useView();
  return (
    <Group gap="xs" px="md" pb="sm">
      <StatePicker
        counts={counts}
        ended={hasEnded(run.status)}
        atProvider={isAtProvider(run, loop.id)}
        value={view.state}
        onChange={(state) => setView(withFilter(view, { state, cause: undefined }))}
      />
      <OnlyFilters run={run} loop={loop} scoring={scoring} />
      <Conditions
        where={view.where ?? {}}
        columns={columns}
        onChange={(where) => setView(withFilter(view, { where }))}
      />
      <LoopSwitcher run={run} loop={loop} />
      <RowPicker lists={lists} />
      <Group gap="xs" ml="auto" wrap="nowrap">
        <Text role="status" aria-label="Matches" size="sm" c="dimmed">
          {view.unnest && found !== undefined && formatPlural(found, "row")}
          {!view.unnest &&
            isFiltered(view) &&
            (found === undefined
              ? "Searching…"
              : `${formatCount(found)} ${found === 1 ? "match" : "matches"}`)}
        </Text>
        {Boolean(view.search && found) && columns.some(({ isShown }) => !isShown) && (
          <Text size="sm" c="dimmed">
            (hidden columns too)
          </Text>
        )}
        <SearchBox
          label="Search items"
          hotkey="/"
          value={view.search ?? ""}
          onSearch={(search) => setView(withFilter(view, { search }))}
        />
        <ColumnsMenu
          run={run}
          step={loop.id}
          columns={columns}
          extras={["status", "error", ...(loop.parent ? ["outer"] : [])]}
          isWide={isWide}
          onHide={(keys) => {
            // Nothing would be left to say what the rows are sorted by.
            if (view.sort && keys.includes(view.sort.replace(/^-/, "")))
              setView(withFilter(view, { sort: undefined }));
          }}
        />
      </Group>
    </Group>
  );
}
