import { useNavigate } from "react-router";
import { ApiError } from "../../api/client";
import type { JsonObject } from "../../api/json";
import { runAll, startTrial, type TrialWarning } from "../../api/trials";
import type { Attachment } from "../../api/types";
import { inputsOf } from "../document/inputs";
import { type FlowDocument, findNode, isLoop } from "../document/model";
import { isRead } from "../document/names";
import { problemsOf, type ShownProblem } from "../problems/useProblems";
import { saveFirst } from "../saving/saveFirst";
import { type Editor, useEditor } from "../state/editor";
import { jumpTo } from "../state/gestures";
import { type Launch, runningOf } from "./store";

export const TRIAL_ITEMS = 3;

/** `inputs` are given once the user has seen them in the dialog. */
type Answers = { inputs?: JsonObject; confirmed?: boolean };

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

/** One step can be tried while others are unfinished. The server knows which of those lead to it. */
export function blocking(launch: Launch, problems: ShownProblem[]): ShownProblem[] {
  return problems.filter(
    ({ severity, node }) => severity === "error" && (launch.action !== "step" || node === launch.node),
  );
}

/** Gives the run's id, or nothing if the flow has errors or lacks inputs. */
async function start(editor: Editor, launch: Launch, { inputs: seen, confirmed }: Answers) {
  await saveFirst(editor);
  const [state, { saved }] = [editor.store.state.getState(), editor.saver.state.getState()];
  // Trials go on with what was typed once. A full run shows it first.
  const typed = seen ?? (launch.action === "run" ? {} : runningOf(editor).getState().inputs);
  const missing = missingInputs(state.flow, saved.attachments);
  if (blocking(launch, problemsOf(editor, state, saved)).length || missing.some((name) => !(name in typed)))
    return;

  const inputs = Object.fromEntries(
    unsetInputs(state.flow, saved.attachments).map((name) => [
      name,
      missing.includes(name) ? typed[name] : [],
    ]),
  );
  if (launch.action === "run") return (await runAll(editor.flowId, { inputs, afresh: launch.afresh })).id;
  const focus = launch.action === "step" ? { node: launch.node, item: launch.item } : {};
  return (await startTrial(editor.flowId, { inputs, confirmed, ...focus })).id;
}

/** Opens the step whose results are the likeliest to be wanted, unless one inside a loop is open. */
function showResults(editor: Editor): void {
  const { flow, selection, watched } = editor.store.state.getState();
  const steps = flow.nodes.filter((node) => node.parent && !isLoop(node));
  const step = steps.find((node) => node.kind === "llm") ?? steps.at(-1);
  if (step && !steps.some((node) => node === findNode(flow, selection?.node))) jumpTo(editor, step.id);
  if ((watched?.item?.[0] ?? 0) >= TRIAL_ITEMS) editor.store.watch({ item: undefined });
}

/** Saves and starts. Whatever stands in the way is put to the user, who can then call this again. */
export function useLaunch(): (launch: Launch, answers?: Answers) => Promise<void> {
  const editor = useEditor();
  const navigate = useNavigate();
  return async (launch, answers = {}) => {
    const running = runningOf(editor);
    if (running.getState().starting) return;
    running.setState(({ inputs }) => ({ starting: launch, inputs: answers.inputs ?? inputs }));
    try {
      const run = await start(editor, launch, answers);
      if (!run) return running.setState({ held: { launch } });
      running.setState({
        held: undefined,
        pulse: run,
        isTrialFolded: false,
        isBehind: launch.action === "run",
      });
      if (launch.action === "run") return await navigate(`/runs/${run}`);
      editor.store.watch(
        launch.action === "step" && launch.item.length ? { run, item: launch.item } : { run },
      );
      if (launch.action === "try") showResults(editor);
    } catch (error) {
      const isWarning = error instanceof ApiError && error.status === 409;
      const reason = isWarning ? { warning: error.body as TrialWarning } : { error: error as Error };
      running.setState({ held: { launch, ...reason } });
    } finally {
      running.setState({ starting: undefined });
    }
  };
}
