import { Button, Center, Group, Loader, Stack, Text } from "@mantine/core";
import { type ReactNode, useEffect, useRef } from "react";
import type { FilePreview, ReadingOptions } from "../api/files";
import { useAction } from "../api/useAction";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatCount, formatPlural } from "../ui/format";
import { DocumentList } from "./DocumentList";
import { FileHeading, PreviewTable, ReadingNotes, sizeOf } from "./FilePreview";
import classes from "./files.module.css";
import { NotationControls } from "./NotationControls";
import { ReadingControls } from "./ReadingControls";
import { type Source, useReading } from "./useReading";

export type ConfirmProps = Omit<Source, "read"> & {
  title: string;
  confirmLabel: string;
  /** Shown above the rows. */
  remark?: (file: FilePreview) => ReactNode;
  /** Shown beside the buttons. */
  beside?: ReactNode;
  onClose: () => void;
};
type Props = ConfirmProps & {
  name: string;
  read: Source["read"];
  onConfirm: (options: ReadingOptions, preview: FilePreview) => Promise<unknown>;
};

export function ReadingDialog(props: Props) {
  const { title, confirmLabel, remark, beside, name, onConfirm, onClose } = props;
  const { data, documents, found, error, retry, isReading, options, setOptions, leftOut, leaveOut, settled } =
    useReading(props);
  const hasDocuments = documents.length > 0;
  const confirm = useAction({
    mutationFn: (file: FilePreview) => onConfirm(settled, file),
    onSuccess: onClose,
  });
  const isReady = !!data?.rows && !isReading;
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (isReady && !found) button.current?.focus();
  }, [isReady, found]);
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
          {error && <ErrorNotice error={error} onRetry={retry} />}
          {data && remark?.(data)}
          {data && <NotationControls file={data} options={options} onChange={setOptions} />}
          {hasDocuments && <DocumentList documents={documents} leftOut={leftOut} onLeaveOut={leaveOut} />}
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
