import { Button, Checkbox, Group, Stack } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type MouseEvent, type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import type { ChosenFiles } from "../../api/files";
import type { Caps } from "../../api/runs";
import { previewBatch, startBatch } from "../../api/runs";
import { useAction } from "../../api/useAction";
import { FileHeading, sizeOf } from "../../files/FilePreview";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatPlural } from "../../ui/format";
import { NumberField } from "../../ui/NumberField";
import { CapFields } from "../starting/CapFields";
import { offersCaps } from "../starting/estimates";
import { RunPreview } from "../starting/RunPreview";
import { SendsWarning, StartError } from "../starting/StartNotices";
import classes from "./batch.module.css";
import { ColumnMapping } from "./ColumnMapping";
import { type Input, likeliestColumns } from "./mapping";

const TRIAL = 3;
const USUAL_CONCURRENCY = 8;
const MOST_AT_ONCE = 1000;
const TYPING_PAUSE_MS = 400;

/** The editor's draft, which is what runs. */
export interface ShownDraft {
  revision: number;
  whenSaved: <T>(act: (revision: number) => Promise<T>) => Promise<T>;
}

interface Props {
  flowId: string;
  inputs: Input[];
  chosen: ChosenFiles;
  draft: ShownDraft;
  /** Goes beside the file's name. */
  children: ReactNode;
}

export function BatchForm({ flowId, inputs, chosen, draft, children }: Props) {
  const navigate = useNavigate();
  const file = chosen.preview;
  const [columns, setColumns] = useState(() => likeliestColumns(inputs, file.columns));
  const [concurrency, setConcurrency] = useState<number | null>(USUAL_CONCURRENCY);
  const [stops, setStops] = useState(false);
  const [caps, setCaps] = useState<Caps>({});
  const [atOnce] = useDebouncedValue(concurrency ?? 1, TYPING_PAUSE_MS);
  const isMapped = inputs.every(({ name, fallback }) => fallback || columns.has(name));
  const batch = { columns: Object.fromEntries(columns), on_error: "continue" } as const;
  const preview = useQuery({
    queryKey: ["batch preview", flowId, draft.revision, batch.columns, atOnce],
    queryFn: ({ signal }) =>
      draft.whenSaved((revision) =>
        previewBatch(flowId, chosen, { ...batch, concurrency: atOnce, revision }, signal),
      ),
    enabled: isMapped,
    placeholderData: keepPreviousData,
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const start = useAction({
    mutationFn: (trial: number | undefined) =>
      draft.whenSaved((revision) =>
        startBatch(flowId, chosen, {
          ...batch,
          concurrency: concurrency ?? 1,
          on_error: stops ? "fail_fast" : "continue",
          max_cost: caps.max_cost,
          max_tokens: caps.max_tokens,
          revision,
          trial,
        }),
      ),
    onSuccess: ({ id }) => navigate(`/runs/${id}`),
  });
  const button = (trial?: number) => ({
    disabled: !isMapped || !preview.isSuccess || start.isPending,
    loading: preview.isFetching || (start.isPending && start.variables === trial),
    onClick: ({ currentTarget }: MouseEvent<HTMLButtonElement>) =>
      currentTarget.form?.reportValidity() && start.mutate(trial),
  });
  return (
    <Stack component="form" className={classes.form} onSubmit={(event) => event.preventDefault()}>
      <FileHeading name={file.name} format={file.reading.format} about={sizeOf(file)}>
        {children}
      </FileHeading>
      <ColumnMapping inputs={inputs} file={file} columns={columns} onChange={setColumns} />
      <Group align="end" gap="lg">
        <NumberField
          label="Rows at once"
          w={120}
          min={1}
          max={MOST_AT_ONCE}
          isWhole
          defaultValue={concurrency}
          onChange={setConcurrency}
        />
        <Checkbox
          mb={8}
          label="Stop at the first row that fails"
          checked={stops}
          onChange={({ target }) => setStops(target.checked)}
        />
      </Group>
      {preview.data && preview.data.steps.length > 0 && <RunPreview preview={preview.data} isBrief />}
      <SendsWarning changes={preview.data?.changes ?? []} />
      {preview.data && offersCaps(preview.data) && <CapFields caps={caps} onChange={setCaps} />}
      {preview.error && <ErrorNotice error={preview.error} onRetry={preview.refetch} />}
      {start.error && <StartError error={start.error} />}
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
