import { Button, Center, Group, Loader, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useId, useMemo, useRef, useState } from "react";
import { ApiError } from "../api/client";
import type { FilePreview, ReadingOptions } from "../api/files";
import type { Schemas } from "../api/types";
import { useAction } from "../api/useAction";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatCount, formatPlural } from "../ui/format";
import { DocumentList } from "./DocumentList";
import { FileHeading, PreviewTable, ReadingNotes, sizeOf } from "./FilePreview";
import classes from "./files.module.css";
import { NotationControls } from "./NotationControls";
import { type Found, ReadingControls } from "./ReadingControls";

const TYPING_PAUSE_MS = 200;

/** A refusal says how far the reading got, so that the user can choose another. */
function foundIn(error: Error | null): Found | undefined {
  const {
    reading,
    sheets = [],
    lists = [],
  }: Partial<Schemas["Unreadable"]> = error instanceof ApiError ? error.body : {};
  return reading?.format ? { reading, sheets, lists } : undefined;
}

function without(file: FilePreview, leftOut: string[]): FilePreview {
  if (!file.documents.length) return file;
  const out = new Set(leftOut);
  const documents = file.documents.filter(({ path }) => !out.has(path));
  return { ...file, documents, rows: documents.reduce((sum, { items }) => sum + items, 0) };
}

export type ConfirmProps = {
  title: string;
  confirmLabel: string;
  /** To begin with, and again whenever this changes. */
  chosen?: ReadingOptions;
  /** Shown above the rows. */
  remark?: (file: FilePreview) => ReactNode;
  /** Shown beside the buttons. */
  beside?: ReactNode;
  /** Told of each reading that succeeds. */
  onRead?: (file: FilePreview) => void;
  onClose: () => void;
};
type Props = ConfirmProps & {
  name: string;
  read: (options: ReadingOptions, signal: AbortSignal) => Promise<FilePreview>;
  onConfirm: (options: ReadingOptions, preview: FilePreview) => Promise<unknown>;
};

export function ReadingDialog(props: Props) {
  const { title, confirmLabel, remark, beside, name, chosen, read, onConfirm, onClose } = props;
  // Apart from the options, since leaving a file out needs no new reading.
  const [unwanted, leaveOut] = useState(chosen?.leave_out ?? []);
  const [options, setOptions] = useState<ReadingOptions>({ ...chosen, leave_out: undefined });
  const [taken, setTaken] = useState(JSON.stringify(chosen));
  if (chosen && JSON.stringify(chosen) !== taken) {
    setTaken(JSON.stringify(chosen));
    leaveOut(chosen.leave_out ?? []);
    setOptions({ ...chosen, leave_out: undefined });
  }
  const [asked] = useDebouncedValue(options, TYPING_PAUSE_MS);
  const {
    data: whole,
    error,
    isFetching,
    isPlaceholderData,
    refetch,
  } = useQuery({
    queryKey: ["file preview", useId(), asked],
    async queryFn({ signal }) {
      const file = await read(asked, signal);
      if (!signal.aborted) props.onRead?.(file);
      return file;
    },
    placeholderData: (previous) => previous,
    staleTime: "static",
    gcTime: 0,
    retry: false,
  });
  const leftOut = useMemo(() => {
    const paths = new Set(whole?.documents.map(({ path }) => path));
    return unwanted.filter((path) => paths.has(path));
  }, [whole, unwanted]);
  const data = useMemo(() => whole && without(whole, leftOut), [whole, leftOut]);
  const hasDocuments = !!whole?.documents.length;
  const confirm = useAction({
    mutationFn: (file: FilePreview) =>
      onConfirm(leftOut.length ? { ...asked, leave_out: leftOut } : asked, file),
    onSuccess: onClose,
  });
  const [found, setFound] = useState<Found>();
  useEffect(() => {
    if (!isPlaceholderData) setFound((earlier) => whole ?? foundIn(error) ?? earlier);
  }, [whole, error, isPlaceholderData]);
  const isReading = isFetching || asked !== options;
  const isReady = !!data?.rows && !isReading;
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (isReady && options === asked && !found) button.current?.focus();
  }, [isReady, options, asked, found]);
  const isRefused = error instanceof ApiError && error.status === 400;
  return (
    <Dialog size={1040} title={title} onClose={onClose}>
      <Stack gap="sm">
        <FileHeading
          name={name}
          format={found?.reading.format}
          about={isReading ? "Reading…" : data ? sizeOf(data) : "Could not be read"}
        >
          {isReading && <Loader size="xs" />}
        </FileHeading>
        {found && <ReadingControls found={found} options={options} onChange={setOptions} />}
        <div className={classes.result} aria-busy={isReading}>
          {error && <ErrorNotice error={error} onRetry={isRefused ? undefined : refetch} />}
          {data && remark?.(data)}
          {data && <NotationControls file={data} options={options} onChange={setOptions} />}
          {hasDocuments && (
            <DocumentList documents={whole.documents} leftOut={leftOut} onLeaveOut={leaveOut} />
          )}
          {data && !hasDocuments && (
            <ReadingNotes
              notes={data.notes}
              undos={data.undos}
              onUndo={(undo) => setOptions({ ...options, ...undo })}
            />
          )}
          {data && data.rows > 0 && !hasDocuments && <PreviewTable file={data} />}
          {data?.rows === 0 && !hasDocuments && (
            <Center flex={1} c="dimmed" fz="sm">
              Read this way, it has no rows. Change how it is read, or choose another file.
            </Center>
          )}
        </div>
        {confirm.error && <ErrorNotice error={confirm.error} />}
        <Group gap="xs">
          <Text size="xs" c="dimmed" flex={1}>
            {leftOut.length > 0 && `${formatPlural(leftOut.length, "file")} left out`}
            {data &&
              !hasDocuments &&
              data.rows > data.preview.length &&
              `Showing the first ${data.preview.length} of ${formatCount(data.rows)}`}
          </Text>
          {beside}
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button
            ref={button}
            disabled={!isReady}
            loading={confirm.isPending}
            onClick={() => data && confirm.mutate(data)}
          >
            {confirmLabel}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
