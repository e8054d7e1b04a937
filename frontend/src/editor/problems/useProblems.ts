import { useMemo } from "react";
import { asObject, sameJson } from "../../api/json";
import type { Flow, Problem } from "../../api/types";
import { formatCount } from "../../ui/format";
import { fieldsOf } from "../document/fields";
import { fixFor } from "../document/fixes";
import { type FlowDocument, type FlowNode, isLoop } from "../document/model";
import { setSettings } from "../document/settings";
import { setUnfinished, unfinishedIn } from "../document/unfinished";
import { type Editor, useEditor, useEditorState, useSaveState } from "../state/editor";
import type { EditorState } from "../state/store";

export type ShownProblem = Pick<Problem, "severity" | "node" | "message"> & {
  fix?: { label: string; apply: () => void };
};

function guardProblems({ kinds, store }: Editor, flow: FlowDocument, { lengths }: Flow): ShownProblem[] {
  const guard = fieldsOf(kinds.get("loop")?.settings).find((field) => field.name === "max_iterations");
  return flow.nodes.filter(isLoop).flatMap((loop) => {
    const needed = lengths[loop.id]?.iterations;
    const allowed = loop.config?.max_iterations ?? guard?.default;
    if (typeof needed !== "number" || typeof allowed !== "number" || needed <= allowed) return [];
    const fix = {
      label: `Allow ${formatCount(needed)}`,
      apply: () => store.edit((current) => setSettings(current, kinds, loop.id, { max_iterations: needed })),
    };
    return {
      severity: "error",
      node: loop.id,
      message: `This loop would repeat ${formatCount(needed)} times, but allows at most ${formatCount(allowed)}.`,
      fix: needed <= (guard?.maximum ?? needed) ? fix : undefined,
    };
  });
}

function withFix({ kinds, store }: Editor, flow: FlowDocument, problem: Problem): ShownProblem {
  const fix = fixFor(flow, kinds, problem);
  // The flow may have been edited since this was worked out, and those edits must stay.
  const apply = () => store.edit((current) => fixFor(current, kinds, problem)?.fixed() ?? current);
  // The server names a setting by its key and then its label. Only the label is on the screen.
  const message = problem.message.replace(/"[a-z_]+" \((\p{Lu}[^()"]*)\)/gu, '"$1"');
  return { ...problem, message, fix: fix && { label: fix.label, apply } };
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

function unfinishedProblems({ store }: Editor, node: FlowNode): ShownProblem[] {
  return [...unfinishedIn(node)].map(([field, { label, message }]) => ({
    severity: "error",
    node: node.id,
    message: `${label}: what you typed cannot be used yet. ${message}`,
    fix: {
      label: "Discard what I typed",
      apply: () => store.edit((flow) => setUnfinished(flow, node.id, field)),
    },
  }));
}

/** The server's problems as of the last save, and those that its check of the document cannot see. */
export function problemsOf(editor: Editor, { flow }: Pick<EditorState, "flow">, saved: Flow): ShownProblem[] {
  return [
    // Unfinished text is told of as it is typed, without waiting for a save.
    ...saved.problems
      .filter(({ code }) => code !== "unfinished")
      .map((problem) => withFix(editor, flow, problem)),
    ...flow.nodes.flatMap((node) => unfinishedProblems(editor, node)),
    ...flow.nodes.flatMap(emptyChoiceProblems),
    ...guardProblems(editor, flow, saved),
  ];
}

export function useProblems(): ShownProblem[] {
  const editor = useEditor();
  const flow = useEditorState((state) => state.flow);
  const saved = useSaveState((state) => state.saved);
  return useMemo(() => problemsOf(editor, { flow }, saved), [editor, flow, saved]);
}
