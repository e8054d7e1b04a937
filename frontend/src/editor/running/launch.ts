import { useNavigate } from "react-router";
import { ApiError } from "../../api/client";
import type { JsonObject } from "../../api/json";
import type { Caps } from "../../api/runs";
import {
  previewRunAll,
  previewTrial,
  previewVariants,
  runAll,
  startTrial,
  startVariants,
  type TrialWarning,
} from "../../api/trials";
import type { Attachment, DryRun } from "../../api/types";
import { allSaved } from "../../corrections/pending";
import { isCapped, needsAsking } from "../../execution/starting/estimates";
import { inputsOf } from "../document/inputs";
import { type FlowDocument, findNode, isLoop, type Kinds } from "../document/model";
import { isRead } from "../document/names";
import { problemsOf, type ShownProblem } from "../problems/useProblems";
import { withSavedDraft } from "../saving/draft";
import { type Editor, useEditor } from "../state/editor";
import { jumpTo } from "../state/gestures";
import { TRIAL_ITEMS } from "./sample";
import { type Launch, type PendingLaunch, runningOf } from "./store";

/** What the user has given, and seen, in the dialog. */
type Answers = { inputs?: JsonObject; caps?: Caps; cancelsEarlier?: boolean; seen?: PendingLaunch };

function unsetInputs(flow: FlowDocument, attached: Attachment[]): string[] {
  return Object.entries(inputsOf(flow))
    .filter(([name, input]) => !("default" in input) && !attached.some((file) => file.input === name))
    .map(([name]) => name);
}

/** The inputs to ask for. A list that no step reads, as in a new flow with a Count loop, is not worth a file. */
export function missingInputs(flow: FlowDocument, kinds: Kinds, attached: Attachment[]): string[] {
  return unsetInputs(flow, attached).filter(
    (name) => inputsOf(flow)[name]?.type !== "list" || isRead(flow, kinds, name),
  );
}

/** One step can be tried while others are unfinished. The server knows which of those lead to it. */
export function blocking(launch: Launch, problems: ShownProblem[]): ShownProblem[] {
  return problems.filter(
    ({ severity, node }) => severity === "error" && (!("node" in launch) || node === launch.node),
  );
}

function asksFirst(editor: Editor, launch: Launch, preview: DryRun): boolean {
  if (launch.action === "run") return launch.withCap || needsAsking(preview) || !!preview.replaces?.length;
  // Variants divide the cap between them, so one that a single trial kept within may not be enough.
  if (launch.action === "variants") return preview.is_large || isCapped(preview);
  // A trial keeps the cap of the one before it, which may be what paused that one.
  const followsPause = runningOf(editor).getState().trials?.latest?.status === "paused";
  return preview.is_large || (followsPause && isCapped(preview));
}

type Requests = {
  preview: () => Promise<DryRun>;
  start: (caps: Caps | undefined, confirmed: boolean) => Promise<{ id: string }>;
};

function requestsOf(
  flow: string,
  launch: Launch,
  given: { inputs: Partial<JsonObject>; revision: number },
  cancel_earlier: boolean | undefined,
): Requests {
  if (launch.action === "run") {
    const body = { ...given, afresh: launch.afresh };
    return {
      preview: () => previewRunAll(flow, body),
      start: (caps) => runAll(flow, { ...body, ...caps, cancel_earlier }),
    };
  }
  if (launch.action === "variants") {
    const body = { ...given, node: launch.node };
    return {
      preview: () => previewVariants(flow, body),
      start: (caps, confirmed) => startVariants(flow, { ...body, ...caps, confirmed }),
    };
  }
  const body =
    launch.action === "step"
      ? { ...given, node: launch.node, item: launch.item, mail_to_me: launch.mailToMe }
      : given;
  return {
    preview: () => previewTrial(flow, body),
    start: (caps, confirmed) => startTrial(flow, { ...body, ...caps, confirmed }),
  };
}

/** Gives the run's id, or what the user must see first. */
async function start(
  editor: Editor,
  launch: Launch,
  answers: Answers,
  revision: number,
): Promise<string | PendingLaunch> {
  const [state, { saved }] = [editor.store.state.getState(), editor.saver.state.getState()];
  // Trials go on with what was typed once. A full run shows it first.
  const typed = answers.inputs ?? (launch.action === "run" ? {} : runningOf(editor).getState().inputs);
  const missing = missingInputs(state.flow, editor.kinds, saved.attachments);
  if (blocking(launch, problemsOf(editor, state, saved)).length || missing.some((name) => !(name in typed)))
    return { launch };

  const inputs = Object.fromEntries(
    unsetInputs(state.flow, saved.attachments).map((name) => [
      name,
      missing.includes(name) ? typed[name] : [],
    ]),
  );
  const about = JSON.stringify([revision, inputs]);
  const confirmed = answers.seen?.about === about;
  const requests = requestsOf(editor.flowId, launch, { inputs, revision }, answers.cancelsEarlier);
  const preview = (confirmed && answers.seen?.preview) || (await requests.preview());
  if (!confirmed && (answers.seen?.preview || asksFirst(editor, launch, preview)))
    return { launch, about, preview };
  return requests.start(answers.caps, confirmed).then(
    ({ id }) => id,
    (error) => {
      if (error instanceof ApiError && "changes" in error.body)
        return { launch, about, warning: error.body as TrialWarning };
      // The refusal may be of a cap, which can be changed beside the preview.
      if (!(error instanceof ApiError && error.status === 400)) throw error;
      return { launch, about, preview, error };
    },
  );
}

/** Opens the step whose results are the likeliest to be wanted, unless one with results of its own is open. */
function showResults(editor: Editor): void {
  const { flow, selection, watched } = editor.store.state.getState();
  const steps = flow.nodes.filter((node) => node.parent && !isLoop(node));
  const step = steps.find((node) => node.kind === "llm") ?? steps.at(-1);
  const open = findNode(flow, selection?.node);
  if (step && (!open || ["start", "loop", "output"].includes(open.kind))) jumpTo(editor, step.id);
  const { kind = "first", size = TRIAL_ITEMS } = runningOf(editor).getState().sample ?? {};
  if (kind === "first" && (watched?.item?.[0] ?? 0) >= size) editor.store.watch({ item: undefined });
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
      await allSaved();
      const run = await withSavedDraft(editor, (revision) => start(editor, launch, answers, revision));
      if (typeof run !== "string") return running.setState({ pending: run });
      if (launch.action === "variants")
        return running.setState({ pending: undefined, tableRequest: { view: "variants" } });
      running.setState({
        pending: undefined,
        resultsKey: run,
        isTrialFolded: false,
        isBehind: launch.action === "run",
        ...(launch.action === "try" && { tableRequest: { view: "trial" } }),
      });
      if (launch.action === "run") return await navigate(`/runs/${run}`);
      editor.store.watch(
        launch.action === "step" && launch.item.length ? { run, item: launch.item } : { run },
      );
      if (launch.action === "try") showResults(editor);
    } catch (error) {
      running.setState({ pending: { launch, error: error as Error } });
    } finally {
      running.setState({ starting: undefined });
    }
  };
}
