import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ApiError, at, client, isDenied, unwrap } from "../api/client";
import { type ReadingOptions, upload } from "../api/files";
import { queryClient } from "../api/queryClient";
import type { Schemas } from "../api/types";
import { hasEnded } from "../execution/progress";

export type Form = Schemas["FormPage"];
export type Field = Schemas["FormField"];
export type FormFile = Schemas["FormFile"];
export type Entries = Schemas["FormEntries"];
export type Check = Schemas["FormCheck"];
export type Estimate = Schemas["FormEstimate"];
export type FormRun = Schemas["FormRun"];

export const RUNS_IN_A_PAGE = 10;
const MOVING_MS = 1000;
/** For a run that someone else must set going again. */
const HELD_MS = 5000;

export const formPath = (form: string) => `/forms/${form}`;
export const runPath = (form: string, run: string) => `${formPath(form)}/runs/${run}`;
export const isMoving = ({ status }: FormRun) => status === "queued" || status === "running";

const ofRun = (id: string, run: string) => ({ path: { id, run } });

function pace(runs: FormRun[]): number | false {
  if (runs.some(isMoving)) return MOVING_MS;
  return runs.every(({ status }) => hasEnded(status)) ? false : HELD_MS;
}

export function useForms() {
  return useQuery({ queryKey: ["forms"], queryFn: () => unwrap(client.GET("/api/forms/")) });
}

export function useForm(id: string) {
  return useQuery({
    queryKey: ["form", id],
    queryFn: () => unwrap(client.GET("/api/forms/{id}/", { params: at(id) })),
  });
}

/** Fetches the form again if the request was refused because it has been closed or published anew. */
async function onCurrentForm<T>(id: string, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof ApiError && [403, 409].includes(error.status))
      void queryClient.invalidateQueries({ queryKey: ["form", id] });
    throw error;
  }
}

export function readFiles(
  id: string,
  field: string,
  given: Parameters<typeof upload>[0],
  options: ReadingOptions,
  signal: AbortSignal,
) {
  const request = client.POST("/api/forms/{id}/files/", {
    params: { ...at(id), query: { field } },
    ...upload(given, options),
    signal,
  });
  return onCurrentForm(id, unwrap(request));
}

/** While a newer check is on its way it keeps the last one, whose `entries` say what that was of. */
export function useCheck(id: string, entries: Entries) {
  return useQuery({
    queryKey: ["form check", id, entries],
    async queryFn({ signal }) {
      const request = client.POST("/api/forms/{id}/check/", { params: at(id), body: entries, signal });
      return { ...(await onCurrentForm(id, unwrap(request))), entries };
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

async function shown(form: string, request: Promise<FormRun>): Promise<FormRun> {
  try {
    const run = await request;
    // A poll that began earlier would bring back the run as it was.
    await queryClient.cancelQueries({ queryKey: ["form runs", form] });
    queryClient.setQueryData(["form runs", form, run.id], run);
    return run;
  } finally {
    void queryClient.invalidateQueries({ queryKey: ["form runs", form] });
  }
}

export function startRun(id: string, body: Entries, key: string) {
  const params = { ...at(id), header: { "Idempotency-Key": key } };
  return shown(id, onCurrentForm(id, unwrap(client.POST("/api/forms/{id}/runs/", { params, body }))));
}

export function cancelRun(id: string, run: string) {
  return shown(id, unwrap(client.POST("/api/forms/{id}/runs/{run}/cancel/", { params: ofRun(id, run) })));
}

export function retryRun(id: string, run: string) {
  return shown(id, unwrap(client.POST("/api/forms/{id}/runs/{run}/retry/", { params: ofRun(id, run) })));
}

export function useRun(id: string, run: string) {
  return useQuery({
    queryKey: ["form runs", id, run],
    queryFn: () => unwrap(client.GET("/api/forms/{id}/runs/{run}/", { params: ofRun(id, run) })),
    refetchInterval: ({ state }) => !isDenied(state.error) && pace(state.data ? [state.data] : []),
  });
}

export function useRuns(id: string, offset: number) {
  const params = { ...at(id), query: { offset, limit: RUNS_IN_A_PAGE } };
  return useQuery({
    queryKey: ["form runs", id, { offset }],
    queryFn: () => unwrap(client.GET("/api/forms/{id}/runs/", { params })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => !isDenied(state.error) && pace(state.data?.results ?? []),
  });
}

export function downloadAddress(id: string, run: string, key: string, format: string, onlyNew: boolean) {
  const query = new URLSearchParams({ key, format, ...(onlyNew && { new: "true" }) });
  return `/api/forms/${id}/runs/${run}/download/?${query}`;
}
