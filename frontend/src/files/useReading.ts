import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useId, useMemo, useState } from "react";
import { ApiError } from "../api/client";
import type { FilePreview, ReadingOptions } from "../api/files";
import type { Schemas } from "../api/types";
import type { Found } from "./ReadingControls";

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

function without<Read extends FilePreview>(file: Read, leftOut: string[]): Read {
  if (!file.documents.length) return file;
  const out = new Set(leftOut);
  const documents = file.documents.filter(({ path }) => !out.has(path));
  return { ...file, documents, rows: documents.reduce((sum, { items }) => sum + items, 0) };
}

export interface Source<Read = FilePreview> {
  read: (options: ReadingOptions, signal: AbortSignal) => Promise<Read>;
  /** To begin with, and again whenever this changes. */
  chosen?: ReadingOptions;
  /** Told of each reading that succeeds. */
  onRead?: (file: FilePreview) => void;
}

/** Reads files, and reads them again whenever the user changes how. */
export function useReading<Read extends FilePreview>({ read, chosen, onRead }: Source<Read>) {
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
      if (!signal.aborted) onRead?.(file);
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
  const [found, setFound] = useState<Found>();
  useEffect(() => {
    if (!isPlaceholderData) setFound((earlier) => whole ?? foundIn(error) ?? earlier);
  }, [whole, error, isPlaceholderData]);
  const isReading = isFetching || asked !== options;
  const isRefused = error instanceof ApiError && error.status === 400;
  return {
    /** Without the documents that are left out. */
    data,
    documents: whole?.documents ?? [],
    found,
    error,
    retry: isRefused ? undefined : refetch,
    isReading,
    options,
    setOptions,
    leftOut,
    leaveOut,
    /** The options that give `data`, once `isReading` is over. */
    settled: useMemo(() => (leftOut.length ? { ...asked, leave_out: leftOut } : asked), [asked, leftOut]),
  };
}
