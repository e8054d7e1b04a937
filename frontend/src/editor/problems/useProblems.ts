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

/** Such a schema is valid, yet every answer would be paid for and then refused, or hold nothing. */
function emptyFieldProblems(node: FlowNode, schema = node.config?.schema, within = ""): ShownProblem[] {
  return Object.entries(asObject(asObject(schema).properties)).flatMap(([name, field]) => {
    const { enum: allowed, items = null } = asObject(field);
    const problem = (fault: string): ShownProblem => ({
      severity: "error",
      node: node.id,
      message: `The answer field “${within}${name}” ${fault}, or choose another type.`,
    });
    if (sameJson(allowed, [])) return problem("allows no values. List them");
    const { properties, additionalProperties } = asObject(items);
    if (sameJson(properties, {}) && additionalProperties === false) return problem("has no columns. Add one");
    return emptyFieldProblems(node, items, `${within}${name}.`);
  });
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
  const emptyFields = flow.nodes.flatMap((node) => emptyFieldProblems(node));
  const hasEmptyField = (id: string | null) => emptyFields.some(({ node }) => node === id);
  return [
    // Unfinished text is told of as it is typed, without waiting for a save.
    ...saved.problems
      .filter(({ code }) => code !== "unfinished")
      // So is a field without values, and then by its name.
      .filter(({ node, message }) => !(message.includes('"one of" field (an enum)') && hasEmptyField(node)))
      .map((problem) => withFix(editor, flow, problem)),
    ...flow.nodes.flatMap((node) => unfinishedProblems(editor, node)),
    ...emptyFields,
    ...guardProblems(editor, flow, saved),
  ];
}

export function useProblems(): ShownProblem[] {
  const editor = useEditor();
  const flow = useEditorState((state) => state.flow);
  const saved = useSaveState((state) => state.saved);
  return useMemo(() => problemsOf(editor, { flow }, saved), [editor, flow, saved]);
}
