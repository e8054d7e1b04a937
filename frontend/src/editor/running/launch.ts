import { startRun } from "../../api/flows";
import { listRuns, retryRun } from "../../api/runs";
import type { Attachment, Run, RunStatus } from "../../api/types";
import { inputsOf } from "../document/inputs";
import type { FlowDocument, JsonObject } from "../document/model";
import { problemsOf } from "../problems/useProblems";
import { saveFirst } from "../saving/saveFirst";
import type { Editor } from "../state/editor";

const ENDED: RunStatus[] = ["succeeded", "partial", "failed", "cancelled"];

export type RunRequest = { trial?: number; inputs: JsonObject };

/** The inputs that a run has to be given: those with neither a default nor a file. */
export function missingInputs(flow: FlowDocument, attached: Attachment[]): string[] {
  return Object.entries(inputsOf(flow))
    .filter(([name, input]) => !("default" in input) && !attached.some((file) => file.input === name))
    .map(([name]) => name);
}

function isReady(editor: Editor, given: JsonObject): boolean {
  const [state, { saved }] = [editor.store.state.getState(), editor.saver.state.getState()];
  return (
    problemsOf(editor, state, saved).every((problem) => problem.severity !== "error") &&
    missingInputs(state.flow, saved.attachments).every((name) => name in given)
  );
}

/** Saves, and starts a run unless the flow has errors or lacks inputs. */
export async function launch(editor: Editor, request: RunRequest): Promise<Run | undefined> {
  await saveFirst(editor);
  if (!isReady(editor, request.inputs)) return undefined;
  const [latest] = (await listRuns({ flow: editor.flowId, limit: 1 })).results;
  // A run that follows a trial is a retry of it, so the calls that the trial paid for are not made again.
  const followsTrial = latest?.trial && ENDED.includes(latest.status);
  return followsTrial ? retryRun(latest.id, { ...request, draft: true }) : startRun(editor.flowId, request);
}
