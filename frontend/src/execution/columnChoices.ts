import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useMemo } from "react";
import { create } from "zustand";
import { readStored, writeStored } from "../api/browserStorage";
import { type ColumnChange, type ColumnChoices, changeColumnChoices, getColumnChoices } from "../api/columns";
import { writeJson } from "../api/json";
import type { Run } from "../api/types";
import { notifyError } from "../ui/ErrorNotice";

export const NO_CHOICES: ColumnChoices = { order: [], names: {}, shown: {}, hide_others: false };

export type ChoosingRun = Pick<Run, "id" | "flow" | "can_edit">;
type Change = ColumnChange | "reset";

function merged<T>(known: Record<string, T>, changes: Record<string, T | null> = {}): Record<string, T> {
  const entries = Object.entries({ ...known, ...changes });
  return Object.fromEntries(entries.filter((entry): entry is [string, T] => entry[1] !== null));
}

function changed(choices: ColumnChoices, change: Change): ColumnChoices {
  if (change === "reset") return NO_CHOICES;
  const [names, shown] = [merged(choices.names, change.names), merged(choices.shown, change.shown)];
  return { ...choices, ...change, names, shown };
}

/** By run and step: the changes that are on their way to the server. By flow and step: a viewer's own choices. */
const useUnsaved = create<Record<string, Change[]>>(() => ({}));
const useOwn = create<Record<string, ColumnChoices | undefined>>(() => ({}));

/** Changes are sent one after the other, so that the last one made is the one that is kept. */
let sending: Promise<void> = Promise.resolve();

/** The flow's choice of a step's columns. Who may not edit the flow has a choice of their own, in this browser. */
export function useColumnChoices(run: ChoosingRun, step: string) {
  const queryClient = useQueryClient();
  const queryKey = ["column choices", run.id, step];
  const stored = useQuery({ queryKey, queryFn: () => getColumnChoices(run.id, step), gcTime: 0 });
  const [runKey, ownKey] = [`${run.id}:${step}`, `loopstudio:columns:${run.flow}:${step}`];
  const unsaved = useUnsaved((state) => state[runKey]);
  const remembered = useMemo(() => readStored<ColumnChoices>(ownKey), [ownKey]);
  const own = useOwn((state) => (run.can_edit ? undefined : ownKey in state ? state[ownKey] : remembered));
  const choices = useMemo(
    () => own ?? (stored.data && (unsaved ?? []).reduce(changed, stored.data)),
    [own, stored.data, unsaved],
  );

  function keepOwn(change: Change): void {
    const next = change === "reset" ? undefined : changed(choices ?? NO_CHOICES, change);
    writeStored(ownKey, next);
    useOwn.setState({ [ownKey]: next });
  }

  function save(change: Change): void {
    useUnsaved.setState((state) => ({ [runKey]: [...(state[runKey] ?? []), change] }));
    sending = sending.then(async () => {
      try {
        const saved = await changeColumnChoices(run.id, step, change);
        await queryClient.cancelQueries({ queryKey });
        queryClient.setQueryData(queryKey, saved);
      } catch (error) {
        notifyError(new Error(`The change to the columns was not saved. ${(error as Error).message}`));
      }
      useUnsaved.setState((state) => ({ [runKey]: state[runKey]?.slice(1) }) as typeof state);
    });
  }

  const isLocal = own !== undefined || Boolean(unsaved?.length);
  return {
    /** None until they have been fetched. */
    choices,
    failure: stored.isLoadingError ? stored : undefined,
    isLocal,
    /** A download's parameters. It has to bring along the choices that the server does not have as they are here. */
    inDownload: (format: string, allColumns: boolean) =>
      allColumns ? { columns: "all" } : isLocal && format !== "jsonl" ? { choices: writeJson(choices) } : {},
    change: run.can_edit ? save : keepOwn,
  };
}
