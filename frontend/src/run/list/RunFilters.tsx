import { Button, Group, NativeSelect, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ChangeEvent, useState } from "react";
import { listFlows } from "../../api/flows";
import { STATUSES } from "../../ui/StatusBadge";
import { type Filters, RUN_STATUSES } from "./filters";

const STATES = RUN_STATUSES.map((value) => ({ value, label: STATUSES[value].label }));
const KINDS = [
  { value: "", label: "Full runs and trials" },
  { value: "full", label: "Full runs" },
  { value: "trial", label: "Trials" },
];

type Bound = { value: string; onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) => void };

function FlowFilter(bound: Bound) {
  const { data } = useQuery({ queryKey: ["flows", "names"], queryFn: () => listFlows({ limit: 1000 }) });
  const flows = data?.results.map(({ id, name }) => ({ value: id, label: name })) ?? [];
  flows.sort((a, b) => a.label.localeCompare(b.label));
  if (bound.value && !flows.some(({ value }) => value === bound.value)) {
    flows.push({ value: bound.value, label: "Another flow" });
  }
  return (
    <NativeSelect label="Flow" w={220} data={[{ value: "", label: "All flows" }, ...flows]} {...bound} />
  );
}

/** Holds its own text while it has the focus: a year that is half typed is a day, but not one to filter by. */
function DayFilter({ label, value, onChange }: Bound & { label: string }) {
  const [typed, setTyped] = useState<string>();
  return (
    <TextInput
      type="date"
      label={label}
      max="2999-12-31"
      value={typed ?? value}
      onChange={(event) => {
        setTyped(event.target.value);
        onChange(event);
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}

interface Props {
  filters: Filters;
  choosesFlow: boolean;
  onChange: (change: Filters) => void;
  onClear: () => void;
}

export function RunFilters({ filters, choosesFlow, onChange, onClear }: Props) {
  const bind = (name: keyof Filters): Bound => ({
    value: filters[name] ?? "",
    onChange: ({ target }) => onChange({ [name]: target.value }),
  });
  return (
    <Group component="search" aria-label="Filter the runs" gap="xs" align="end">
      {choosesFlow && <FlowFilter {...bind("flow")} />}
      <NativeSelect label="State" data={[{ value: "", label: "Any state" }, ...STATES]} {...bind("status")} />
      <NativeSelect label="Kind" data={KINDS} {...bind("kind")} />
      <DayFilter label="From" {...bind("from")} />
      <DayFilter label="To" {...bind("to")} />
      {Object.values(filters).some(Boolean) && (
        <Button variant="subtle" px="sm" onClick={onClear}>
          Clear
        </Button>
      )}
    </Group>
  );
}
