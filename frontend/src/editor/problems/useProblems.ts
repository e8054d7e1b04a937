import { useMemo } from "react";
import { asObject, sameJson } from "../../api/json";
import type { Attachment, Flow, Problem } from "../../api/types";
import { formatCount } from "../../ui/format";
import { iterationCount } from "../document/lengths";
import { mendOf } from "../document/mends";
import { type FlowDocument, type FlowNode, findNode, isLoop } from "../document/model";
import { setSettings } from "../document/settings";
import { fieldsOf } from "../settings/fields";
import { type Editor, useEditor, useEditorState, useSaveState } from "../state/editor";
import { type EditorState, type Unfinished, withoutUnfinished } from "../state/store";

export type ShownProblem = Pick<Problem, "severity" | "node" | "message"> & {
  mend?: { label: string; apply: () => void };
};

function guardProblems({ kinds, store }: Editor, flow: FlowDocument, attached: Attachment[]): ShownProblem[] {
  const guard = fieldsOf(kinds.get("loop")?.settings).find((field) => field.name === "max_iterations");
  return flow.nodes.filter(isLoop).flatMap((loop) => {
    const needed = iterationCount(flow, attached, loop);
    const allowed = loop.config?.max_iterations ?? guard?.default;
    if (needed === undefined || typeof allowed !== "number" || needed <= allowed) return [];
    const mend = {
      label: `Allow ${formatCount(needed)}`,
      apply: () => store.edit((current) => setSettings(current, kinds, loop.id, { max_iterations: needed })),
    };
    return {
      severity: "error",
      node: loop.id,
      message: `This loop would repeat ${formatCount(needed)} times, but allows at most ${formatCount(allowed)}.`,
      mend: needed <= (guard?.maximum ?? needed) ? mend : undefined,
    };
  });
}

function withMend({ kinds, store }: Editor, flow: FlowDocument, problem: Problem): ShownProblem {
  const mend = mendOf(flow, kinds, problem);
  // The flow may have been edited since this was worked out, and those edits must stay.
  const apply = () => store.edit((current) => mendOf(current, kinds, problem)?.mended() ?? current);
  // The server names a setting by its key and then its label. Only the label is on the screen.
  const message = problem.message.replace(/"[a-z_]+" \((\p{Lu}[^()"]*)\)/gu, '"$1"');
  return { ...problem, message, mend: mend && { label: mend.label, apply } };
}

/** Such a schema is valid, yet every answer would be paid for and then refused. */
function emptyChoiceProblems(node: FlowNode): ShownProblem[] {
  return Object.entries(asObject(asObject(node.config?.schema).properties))
    .filter(([, field]) => sameJson(asObject(field).enum, []))
    .map(([name]) => ({
      severity: "error",
      node: node.id,
      message: `The answer field “${name}” allows no values. List them, or choose another type.`,
    }));
}

function unfinishedProblem({ store }: Editor, { node, field, label, message }: Unfinished): ShownProblem {
  return {
    severity: "error",
    node,
    message: `${label}: what you typed is not in use yet. ${message}`,
    mend: {
      label: "Discard what I typed",
      apply: () => store.changeUnfinished((entries) => withoutUnfinished(entries, node, field)),
    },
  };
}

/** The server's problems as of the last save, and those that its check of the document cannot see. */
export function problemsOf(
  editor: Editor,
  { flow, unfinished }: Pick<EditorState, "flow" | "unfinished">,
  saved: Flow,
): ShownProblem[] {
  return [
    ...saved.problems.map((problem) => withMend(editor, flow, problem)),
    ...unfinished
      .filter((entry) => findNode(flow, entry.node))
      .map((entry) => unfinishedProblem(editor, entry)),
    ...flow.nodes.flatMap(emptyChoiceProblems),
    ...guardProblems(editor, flow, saved.attachments),
  ];
}

export function useProblems(): ShownProblem[] {
  const editor = useEditor();
  const flow = useEditorState((state) => state.flow);
  const unfinished = useEditorState((state) => state.unfinished);
  const saved = useSaveState((state) => state.saved);
  return useMemo(() => problemsOf(editor, { flow, unfinished }, saved), [editor, flow, unfinished, saved]);
}
