import { asObject, type Json } from "../../api/json";
import type { Name } from "../../api/types";
import { isName } from "../document/expressions";
import { fieldsOf } from "../document/fields";
import type { FlowNode } from "../document/model";
import { setNodeKey } from "../document/settings";
import { Fold } from "../forms/controls";
import { useEditor } from "../state/editor";
import { FallbackForm } from "./FallbackForm";
import { SettingField } from "./SettingField";
import { useScope } from "./useScope";

const TYPES: Record<string, Name["type"]> = {
  string: "text",
  integer: "number",
  number: "number",
  boolean: "boolean",
  array: "list",
};

/** What a guardrail can read of its own step. */
function outputNames(node: FlowNode): Name[] {
  const named = (expression: string, type: Name["type"]): Name => ({
    expression,
    label: expression,
    type,
    origin: "step",
    length: null,
    sample: null,
  });
  const fields = Object.entries(asObject(asObject(node.config?.schema).properties))
    .filter(([key]) => isName(key))
    .map(([key, field]) => named(`output.${key}`, TYPES[String([asObject(field).type].flat()[0])] ?? "any"));
  return [...fields, named("output", "any")];
}

export function PolicyForm({ node }: { node: FlowNode }) {
  const { store, catalogue } = useEditor();
  const names = useScope(node.id).filter(({ origin }) => origin !== "secret");
  const fields = fieldsOf(catalogue.policies).filter(({ name }) => name !== "fallback");
  return (
    <>
      <FallbackForm node={node} names={names} />
      <Fold title="Retries, guardrail and timeout" startsOpen={fields.some(({ name }) => name in node)}>
        {fields.map((field) => (
          <SettingField
            key={field.name}
            node={node.id}
            field={field}
            value={node[field.name] as Json | undefined}
            names={field.widget === "condition" ? [...outputNames(node), ...names] : names}
            onEdit={(value, typing) =>
              store.edit((flow) => setNodeKey(flow, node.id, field.name, value), { typing })
            }
          />
        ))}
      </Fold>
    </>
  );
}
