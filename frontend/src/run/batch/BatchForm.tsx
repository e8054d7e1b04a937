import { Button, Checkbox, Group, NumberInput, Stack } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import { listChanges, startBatch } from "../../api/batches";
import type { ChosenFiles } from "../../api/files";
import { FileHeading, sizeOf } from "../../files/FileHeading";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatPlural } from "../../ui/format";
import { SendsWarning } from "../actions/SendsWarning";
import classes from "./batch.module.css";
import { ColumnMapping } from "./ColumnMapping";
import { type Input, likeliestColumns } from "./mapping";

const TRIAL = 3;
const USUAL_CONCURRENCY = 8;
const MOST_AT_ONCE = 1000;

interface Props {
  flowId: string;
  inputs: Input[];
  chosen: ChosenFiles;
  beforeStart: () => Promise<unknown>;
  /** Goes beside the file's name. */
  children: ReactNode;
}

export function BatchForm({ flowId, inputs, chosen, beforeStart, children }: Props) {
  const navigate = useNavigate();
  const file = chosen.preview;
  const [columns, setColumns] = useState(() => likeliestColumns(inputs, file.columns));
  const [concurrency, setConcurrency] = useState<number | string>(USUAL_CONCURRENCY);
  const [stops, setStops] = useState(false);
  // A flow with errors is refused here too, before its file is sent again.
  const changes = useQuery({
    queryKey: ["changes", flowId],
    queryFn: () => beforeStart().then(() => listChanges(flowId)),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const start = useMutation({
    mutationFn: (trial: number | undefined) =>
      startBatch(flowId, chosen, {
        columns: Object.fromEntries(columns),
        concurrency: Number(concurrency) || 1,
        on_error: stops ? "fail_fast" : "continue",
        trial,
      }),
    onSuccess: ({ id }) => navigate(`/runs/${id}`),
  });
  const isReady = changes.isSuccess && inputs.every(({ name, fallback }) => fallback || columns.has(name));
  const button = (trial?: number) => ({
    disabled: !isReady || start.isPending,
    loading: changes.isPending || (start.isPending && start.variables === trial),
    onClick: () => start.mutate(trial),
  });
  return (
    <Stack className={classes.form}>
      <FileHeading name={file.name} format={file.reading.format} about={sizeOf(file)}>
        {children}
      </FileHeading>
      <ColumnMapping inputs={inputs} file={file} columns={columns} onChange={setColumns} />
      <Group align="end" gap="lg">
        <NumberInput
          label="Rows at once"
          w={120}
          min={1}
          max={MOST_AT_ONCE}
          allowDecimal={false}
          hideControls
          value={concurrency}
          onChange={setConcurrency}
        />
        <Checkbox
          mb={8}
          label="Stop at the first row that fails"
          checked={stops}
          onChange={({ target }) => setStops(target.checked)}
        />
      </Group>
      <SendsWarning changes={changes.data ?? []} />
      {changes.error && <ErrorNotice error={changes.error} onRetry={changes.refetch} />}
      {start.error && <ErrorNotice error={start.error} />}
      <Group justify="flex-end" gap="xs">
        {file.rows > TRIAL && (
          <Button variant="default" {...button(TRIAL)}>
            Try {TRIAL} rows
          </Button>
        )}
        <Button {...button()}>Run {formatPlural(file.rows, "row")}</Button>
      </Group>
    </Stack>
  );
}
