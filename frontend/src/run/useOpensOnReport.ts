import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import type { Run } from "../api/types";
import { hasEnded } from "../execution/progress";
import { viewSearch } from "../execution/view";
import { isReport } from "../values/markdown";
import { isRecord, textIn } from "../values/parts";
import { valueQuery } from "../values/queries";
import { useView } from "./useView";

function holdsReport(output: unknown): boolean {
  return (isRecord(output) ? Object.values(output) : [output]).some((part) => isReport(textIn(part) ?? ""));
}

/** Whether a step follows its loops. Otherwise the output is a loop's, which the table shows. */
function goesOn({ steps, outline, loops }: Run): boolean {
  const last = outline.find(({ id }) => id === steps.findLast(({ status }) => status === "succeeded")?.node);
  return Object.keys(loops).length > 0 && last?.kind !== "loop";
}

/**
 * Turns to the Output tab if the run's result is a report: once, when the page opens or the run ends, and only if
 * nothing in particular is being looked at. Gives whether a page that has just opened should wait for that.
 */
export function useOpensOnReport(run: Run | undefined): boolean {
  const [view, setView] = useView();
  const [phase, setPhase] = useState<"opening" | "watching" | "settled">("opening");
  const ended = run !== undefined && hasEnded(run.status);
  // While the run went on, the page may have turned to its main loop by itself.
  const isIdle = viewSearch(phase === "watching" ? { ...view, loop: undefined } : view) === "?";
  const asks = phase !== "settled" && ended && isIdle && goesOn(run);
  const { data, isPending } = useQuery({ ...valueQuery({ run: run?.id ?? "" }), enabled: asks });

  const settle = useEffectEvent(() => {
    if (asks && holdsReport(data?.value)) setView({ tab: "output" });
    setPhase("settled");
  });
  const isKnown = ended && !(asks && isPending);
  useEffect(() => {
    if (isKnown) settle();
  }, [isKnown]);
  if (phase === "opening" && run && !ended) setPhase("watching");
  return phase === "opening" && asks;
}
