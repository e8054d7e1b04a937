import { Anchor, CloseButton, Group, Loader, Text, ThemeIcon } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { FileSpreadsheet, Files } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { holdsDocuments, type ReadingOptions } from "../api/files";
import { nameOf, refuseTooMuch } from "../files/chosen";
import { DocumentList } from "../files/DocumentList";
import { ChooseFilesButton, PasteCellsButton } from "../files/FileButtons";
import { FileDrop } from "../files/FileDrop";
import { FileHeading, PreviewTable, ReadingNotes, sizeOf } from "../files/FilePreview";
import { NotationControls } from "../files/NotationControls";
import { PartControls, ReadingControls } from "../files/ReadingControls";
import { useReading } from "../files/useReading";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatPlural } from "../ui/format";
import type { Given } from "./entries";
import classes from "./forms.module.css";
import { Notice } from "./Notices";
import { type Field, type FormFile, readFiles } from "./requests";
import { quoted } from "./wording";

const SHOWN_ROWS = 4;

type OnChange = (name: string, change: (given?: Given) => Given | undefined) => void;

function Zone({ field, onFiles }: { field: Field; onFiles: (files: File[]) => void }) {
  const { takes_documents: takesDocuments } = field;
  const needed = field.columns.filter(({ required }) => required).map(({ name }) => name);
  const Icon = takesDocuments ? Files : FileSpreadsheet;
  return (
    <div className={classes.zone}>
      <ThemeIcon variant="light" size={44} radius="lg" aria-hidden>
        <Icon size={22} />
      </ThemeIcon>
      <div>
        <Text fw={600}>
          <span className={classes.forMouse}>Drop {takesDocuments ? "documents" : "a spreadsheet"} here</span>
          <span className={classes.forTouch}>Add {takesDocuments ? "documents" : "a spreadsheet"}</span>
        </Text>
        <Text size="sm" c="dimmed">
          {takesDocuments
            ? "PDF, Word, photos, scans or a zip."
            : needed.length
              ? `Excel or CSV, with ${needed.length > 1 ? "columns" : "a column"} for ${quoted(needed)}.`
              : "Excel, CSV, or a text with one item on each line."}
          {field.reads_whole_rows &&
            needed.length > 0 &&
            !takesDocuments &&
            " Its other columns may be used too."}
        </Text>
      </div>
      <Group gap="xs" justify="center">
        <ChooseFilesButton onFiles={onFiles}>Choose {takesDocuments ? "files" : "a file"}</ChooseFilesButton>
        {takesDocuments ? (
          <ChooseFilesButton ofFolder variant="default" className={classes.forMouse} onFiles={onFiles}>
            Choose a folder
          </ChooseFilesButton>
        ) : (
          <PasteCellsButton variant="default" onFiles={onFiles}>
            Paste cells
          </PasteCellsButton>
        )}
      </Group>
    </div>
  );
}

type ChosenProps = { form: string; name: string; files: File[]; onChange: OnChange; onRemove: () => void };

function Chosen({ form, name, files, onChange, onRemove }: ChosenProps) {
  const kept = useRef<FormFile>(undefined);
  async function read(options: ReadingOptions, signal: AbortSignal) {
    refuseTooMuch(files);
    kept.current = await readFiles(form, name, { files, preview: kept.current }, options, signal);
    return kept.current;
  }
  const reading = useReading({ read });
  const { data, documents, found, error, retry, isReading, options, setOptions, leftOut, leaveOut } = reading;
  // A key stands for rows, so leaving documents out needs another.
  const fewer = useQuery({
    queryKey: ["form file", data?.upload, reading.settled],
    queryFn: ({ signal }) => read(reading.settled, signal),
    enabled: leftOut.length > 0 && !isReading && !!data?.rows,
    staleTime: "static",
    gcTime: 0,
  });
  const current = leftOut.length && data?.rows ? fewer.data : data;
  const isBusy = isReading || fewer.isFetching;
  useEffect(
    () =>
      onChange(name, (given) => given && { ...given, read: isBusy ? undefined : current, isReading: isBusy }),
    [onChange, name, isBusy, current],
  );
  const [isAdjusting, setAdjusting] = useState(false);
  const controls = found && { found, options, onChange: setOptions };
  const hasParts = !!found && (found.sheets.length > 1 || found.lists.length > 1);
  const isUnsure =
    data?.examples.some(({ meaning }) => meaning === null) || !!(options.dates ?? options.decimal);
  const fewerBy = leftOut.length ? `, with ${formatPlural(leftOut.length, "file")} left out` : "";
  const isSheet = !!data && !holdsDocuments(data.reading);
  return (
    <>
      <FileHeading
        name={nameOf(files)}
        format={found?.reading.format}
        about={isReading ? "Reading…" : data ? sizeOf(data) + fewerBy : "Could not be read"}
      >
        {isReading && <Loader size="xs" />}
        <CloseButton size="lg" iconSize={18} aria-label={`Remove ${nameOf(files)}`} onClick={onRemove} />
      </FileHeading>
      {error && <ErrorNotice error={error} onRetry={retry} />}
      {fewer.error && <ErrorNotice error={fewer.error} onRetry={fewer.refetch} />}
      {controls && hasParts && !isAdjusting && <PartControls {...controls} />}
      {documents.length > 0 && (
        <DocumentList namesOnly documents={documents} leftOut={leftOut} onLeaveOut={leaveOut} />
      )}
      {isSheet && data.rows > 0 && <PreviewTable file={data} most={SHOWN_ROWS} numbers={data.row_numbers} />}
      {isSheet && data.rows === 0 && <Notice>Read this way, the file has no rows.</Notice>}
      {isSheet && (
        <ReadingNotes
          notes={data.notes}
          undos={data.undos}
          onUndo={(undo) => setOptions({ ...options, ...undo })}
        />
      )}
      {data && (isUnsure || isAdjusting) && (
        <NotationControls file={data} options={options} onChange={setOptions} />
      )}
      {controls && (
        <Anchor
          component="button"
          size="sm"
          mr="auto"
          underline="always"
          c="dimmed"
          aria-expanded={isAdjusting}
          onClick={() => setAdjusting(!isAdjusting)}
        >
          Change how it is read
        </Anchor>
      )}
      {controls && isAdjusting && <ReadingControls {...controls} />}
    </>
  );
}

interface Props {
  form: string;
  field: Field;
  /** It is the form's only list, so it takes a file that is dropped anywhere on the page. */
  isAlone: boolean;
  onChange: OnChange;
  /** Shown below the file. */
  children: ReactNode;
}

/** Where a list's file is dropped, and then how it reads. */
export function FileField({ form, field, isAlone, onChange, children }: Props) {
  const [{ files, turn }, setChosen] = useState<{ files?: File[]; turn: number }>({ turn: 0 });
  const [box, labelId] = [useRef<HTMLElement>(null), useId()];
  function choose(files?: File[]) {
    setChosen((earlier) => ({ files, turn: earlier.turn + 1 }));
    onChange(field.name, () => files && { matches: new Map(), isReading: true });
  }
  // The button that was pressed is gone by now, and the focus would fall back to the top of the page.
  useEffect(() => void (turn && box.current?.focus({ preventScroll: true })), [turn, box]);
  // A field that a newer version of the form drops takes its file with it.
  useEffect(() => () => onChange(field.name, () => undefined), [onChange, field.name]);
  return (
    <section ref={box} className={classes.file} aria-labelledby={labelId} tabIndex={-1}>
      <div id={labelId} className={classes.label}>
        {field.label}
        {!field.required && <span className={classes.optional}> (optional)</span>}
      </div>
      {files ? (
        <div className={classes.chosen}>
          <Chosen
            key={turn}
            form={form}
            name={field.name}
            files={files}
            onChange={onChange}
            onRemove={() => choose()}
          />
        </div>
      ) : (
        <Zone field={field} onFiles={choose} />
      )}
      {children}
      <FileDrop label={`Drop for “${field.label}”`} onFiles={choose} within={isAlone ? undefined : box} />
    </section>
  );
}
