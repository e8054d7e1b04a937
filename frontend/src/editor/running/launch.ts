import { startRun } from "../../api/flows";
import { listRuns, retryRun } from "../../api/runs";
import type { Attachment, Run, RunStatus } from "../../api/types";
import { inputsOf } from "../document/inputs";
import type { FlowDocument, JsonObject } from "../document/model";
import { isRead } from "../document/names";
import { problemsOf } from "../problems/useProblems";
import { saveFirst } from "../saving/saveFirst";
import type { Editor } from "../state/editor";

const ENDED: RunStatus[] = ["succeeded", "partial", "failed", "cancelled"];

export type RunRequest = { trial?: number; inputs: JsonObject };

function unsetInputs(flow: FlowDocument, attached: Attachment[]): string[] {
  return Object.entries(inputsOf(flow))
    .filter(([name, input]) => !("default" in input) && !attached.some((file) => file.input === name))
    .map(([name]) => name);
}

/** The inputs to ask for. A list that no step reads, as in a new flow with a Count loop, is not worth a file. */
export function missingInputs(flow: FlowDocument, attached: Attachment[]): string[] {
  return unsetInputs(flow, attached).filter(
    (name) => inputsOf(flow)[name]?.type !== "list" || isRead(flow, name),
  );
}

/** Saves, and starts a run unless the flow has errors or lacks inputs. */
export async function launch(editor: Editor, { trial, inputs: given }: RunRequest): Promise<Run | undefined> {
  await saveFirst(editor);
  const [state, { saved }] = [editor.store.state.getState(), editor.saver.state.getState()];
  const hasErrors = problemsOf(editor, state, saved).some((problem) => problem.severity === "error");
  if (hasErrors || missingInputs(state.flow, saved.attachments).some((name) => !(name in given)))
    return undefined;

  const unread = unsetInputs(state.flow, saved.attachments).map((name) => [name, []]);
  const request = { trial, inputs: { ...Object.fromEntries(unread), ...given } };
  const [latest] = (await listRuns({ flow: editor.flowId, limit: 1 })).results;
  // A run that follows a trial is a retry of it, so the calls that the trial paid for are not made again.
  const followsTrial = latest?.trial && ENDED.includes(latest.status);
  return followsTrial ? retryRun(latest.id, { ...request, draft: true }) : startRun(editor.flowId, request);
}
