import { Alert, Anchor, Button, Group, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import { Link } from "react-router";
import { type FlowSample, getSample, type NewSample, putSample, type SampleKind } from "../../api/trials";
import type { RunSummary } from "../../api/types";
import { useAction } from "../../api/useAction";
import { Dialog } from "../../ui/Dialog";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatCount, formatPlural } from "../../ui/format";
import { Loading } from "../../ui/Loading";
import { NumberField } from "../../ui/NumberField";
import { withSavedDraft } from "../saving/draft";
import { useEditor } from "../state/editor";
import { useLaunch } from "./launch";
import { TRIAL_ITEMS, tryLabel } from "./sample";
import { useRunning } from "./store";

const MOST_SAMPLED = 10_000;
const MOST_PICKED = 1000;
const USUAL_SIZES = { first: TRIAL_ITEMS, random: 20, per_value: 2, wrong: null, picked: null };

type Props = { kind: SampleKind; title: string; onClose: () => void };

function describeOutlook({ kind, size, items, total, values, missing }: FlowSample): string {
  if (items === null || total === null) return "The trial finds them as it reads the list.";
  const share = `${formatCount(items)} of ${formatPlural(total, "item")}`;
  const gone = missing
    ? ` ${formatCount(missing)} more ${missing === 1 ? "is" : "are"} no longer in the list.`
    : "";
  if (kind !== "per_value" || values === null) return `${share}.${gone}`;
  const each = `${items < size * values ? "up to " : ""}${formatCount(size)}`;
  return `${share}: ${each} at random for ${values === 1 ? "its one value" : `each of ${formatCount(values)} values`}.`;
}

/** The last full run, and the latest trial if that came after it. */
function useTables(): RunSummary[] {
  const trials = useRunning((running) => running.trials);
  const latest = trials?.latest?.trial && !trials.latest.focus ? trials.latest : null;
  return [trials?.last_full, latest].flatMap((run) => run ?? []);
}

const nameOf = (run: RunSummary) => `${run.trial ? "Trial" : "Run"} ${run.number}`;

function HowToPick({ current, onClose }: { current: FlowSample; onClose: () => void }) {
  const tables = useTables();
  return (
    <Stack>
      {current.kind === "picked" && (
        <Text size="sm" role="status">
          {current.problem ?? `The sample is now ${describeOutlook(current)}`}
        </Text>
      )}
      <Text size="sm">
        Tick rows in the table of a trial or a run, and press <b>Try these rows</b>. They stay the sample,
        also if they move in the list.
        {tables.length === 0 && " First try or run the flow, to get such a table."}
      </Text>
      <Group justify="flex-end" gap="xs">
        {tables.map((run) => (
          <Anchor key={run.id} component={Link} to={`/runs/${run.id}`} size="sm" mr="xs">
            Open {nameOf(run).toLowerCase()}
          </Anchor>
        ))}
        <Button variant="default" onClick={onClose}>
          Close
        </Button>
      </Group>
    </Stack>
  );
}

function SampleForm({ kind, current, onClose }: Omit<Props, "title"> & { current: FlowSample }) {
  const { flowId, store } = useEditor();
  const [launch, queries, tables] = [useLaunch(), useQueryClient(), useTables()];
  const isCurrent = kind === current.kind && kind !== "wrong";
  const [size, setSize] = useState(isCurrent ? current.size : USUAL_SIZES[kind]);
  const { columns } = current;
  const kept = current.column !== null && (!columns.length || columns.includes(current.column));
  const [column, setColumn] = useState((kept ? current.column : columns[0]) ?? "");
  const [run, setRun] = useState(tables[0]?.id);

  const wanted: NewSample = {
    kind,
    size: size ?? undefined,
    ...(kind === "per_value" && { column }),
    ...(kind === "wrong" && { run }),
  };
  const isWhole =
    kind === "wrong" ? !!run : size !== null && (kind !== "per_value" || !!column || columns.length > 0);
  const outlook = useQuery({
    queryKey: ["sample outlook", flowId, wanted],
    queryFn: ({ signal }) => putSample(flowId, { ...wanted, dry_run: true }, signal),
    enabled: isWhole,
    gcTime: 0,
  });
  const choose = useAction({
    mutationFn: async () => {
      await putSample(flowId, wanted);
      await queries.invalidateQueries({ queryKey: ["sample"] });
      store.watch({ item: undefined });
    },
    onSuccess: (_, tries: boolean) => {
      onClose();
      if (tries) launch({ action: "try" });
    },
  });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    choose.mutate(true);
  };
  const error = outlook.error ?? choose.error;
  const isRefused = !isWhole || outlook.isError;

  return (
    <Stack component="form" onSubmit={submit}>
      <Group grow align="flex-start">
        {kind === "wrong" && tables.length > 0 && (
          <NativeSelect
            label="Wrong in"
            data={tables.map((each) => ({
              value: each.id,
              label: nameOf(each),
            }))}
            value={run}
            onChange={({ target }) => setRun(target.value)}
          />
        )}
        {(kind !== "wrong" || run) && (
          <NumberField
            label={{ per_value: "Rows of each", wrong: "At most" }[kind as string] ?? "Rows"}
            placeholder={kind === "wrong" ? formatCount(MOST_PICKED) : undefined}
            autoFocus
            onFocus={({ target }) => target.select()}
            isWhole
            min={1}
            max={kind === "wrong" ? MOST_PICKED : MOST_SAMPLED}
            defaultValue={size}
            onChange={setSize}
          />
        )}
        {kind === "per_value" &&
          (columns.length > 0 ? (
            <NativeSelect
              label="Column"
              data={columns}
              value={column}
              onChange={({ target }) => setColumn(target.value)}
            />
          ) : (
            <TextInput label="Column" value={column} onChange={({ target }) => setColumn(target.value)} />
          ))}
      </Group>
      {kind === "wrong" && !run ? (
        <Text size="sm">No row is known to be wrong yet. First try or run the flow.</Text>
      ) : error ? (
        <Alert color="yellow">{error.message}</Alert>
      ) : (
        <Text size="sm" role="status">
          {outlook.data ? describeOutlook(outlook.data) : isWhole ? "Counting…" : " "}
        </Text>
      )}
      <Text size="xs" c="dimmed">
        The sample stays with the flow, so each edit is tried on the same rows. Run all reuses their answers.
      </Text>
      <Group justify="flex-end" gap="xs">
        <Button
          variant="subtle"
          mr="auto"
          px="xs"
          disabled={isRefused}
          onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && choose.mutate(false)}
        >
          Keep for later
        </Button>
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <Button type="submit" disabled={isRefused} loading={choose.isPending}>
          {outlook.data ? tryLabel(outlook.data) : "Try the sample"}
        </Button>
      </Group>
    </Stack>
  );
}

/** Chooses a sample of that kind, and says what it comes to before anything is called. */
export default function SampleDialog({ kind, title, onClose }: Props) {
  const editor = useEditor();
  const { data, error, refetch } = useQuery({
    queryKey: ["sample of the draft", editor.flowId],
    queryFn: () => withSavedDraft(editor, () => getSample(editor.flowId)),
    gcTime: 0,
  });
  return (
    <Dialog title={title} onClose={onClose}>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {!data && !error && <Loading />}
      {data &&
        (kind === "picked" ? (
          <HowToPick current={data} onClose={onClose} />
        ) : (
          <SampleForm kind={kind} current={data} onClose={onClose} />
        ))}
    </Dialog>
  );
}
