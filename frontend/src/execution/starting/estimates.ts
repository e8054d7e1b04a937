import type { DryRun } from "../../api/types";

export function needsAsking({ is_large, changes }: DryRun): boolean {
  return is_large || changes.length > 0;
}

/** Whether a step that may spend tokens has any call to make. */
export function callsModels({ steps }: DryRun): boolean {
  return steps.some(
    ({ kind, calls, possible }) => ["llm", "subflow"].includes(kind) && (calls || possible !== 0),
  );
}

export function isCapped({ caps }: DryRun): boolean {
  return caps.max_tokens !== null || caps.max_cost !== null;
}

/** A cap holds back only model calls, so beside other requests it would promise too much. */
export function offersCaps(preview: DryRun): boolean {
  return callsModels(preview) || isCapped(preview);
}
