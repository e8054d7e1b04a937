import { Text } from "@mantine/core";
import { Fragment, useRef, useState } from "react";
import type { Json } from "../../api/json";
import type { Kind } from "../../api/types";
import { applies, type Field, fieldsOf } from "../document/fields";
import { type FlowDocument, type FlowNode, isLoop, type Kinds } from "../document/model";
import { elementOf, isRowKey } from "../document/names";
import { elementNameFor, withOwnElement } from "../document/renaming";
import { setSettings } from "../document/settings";
import { likelySource } from "../document/suggestions";
import { Fold } from "../forms/controls";
import { useForgetTyped } from "../forms/typedText";
import { useEditor } from "../state/editor";
import { SettingField } from "./SettingField";
import { PromptSize } from "./trial/PromptSize";
import { rootOf, useFullScope, useScope } from "./useScope";
import { likelyColumns, useLikelyColumns } from "./widgets/likelyColumns";
import { ReviewOffer } from "./widgets/ReviewWidgets";
import { useReplyList } from "./widgets/replyList";

type Changes = Record<string, Json | undefined>;

const COSTS = ["share_identical", "rows_per_call", "tier", "reasoning_effort"];

function likelyFor(flow: FlowDocument, kinds: Kinds, loop: FlowNode, mode: unknown): Changes {
  const source = likelySource(flow, loop, mode);
  return mode === "linked" && !elementOf(loop)
    ? { ...source, loop_var: elementNameFor(flow, kinds, loop.id) }
    : source;
}

export function ConfigForm({ node, kind }: { node: FlowNode; kind: Kind }) {
  const { store, kinds } = useEditor();
  const names = useScope(node.id);
  const namesInBody = useScope(node.id, isLoop(node));
  const ownNames = useFullScope(node.id)?.own;
  useReplyList(node.id);
  useLikelyColumns(node.id);
  const forgetTyped = useForgetTyped();
  const fields = fieldsOf(kind.settings);
  const config = node.config ?? {};
  // A setting that stops applying leaves the document, where it could cause problems unseen; it returns from here.
  const setAside = useRef<Changes>({});
  // Where a setting is shown must not change while it is being edited.
  const [cameWith] = useState(config);

  function edit({ name }: Field, value: Json | undefined, typing?: string) {
    const changes: Changes = { [name]: value };
    const next = { ...config, [name]: value ?? null };
    const likely = isLoop(node) ? likelyFor(store.state.getState().flow, kinds, node, next.mode) : {};
    if (isLoop(node) && name === "until" && value && Number(config.concurrency) > 1) changes.concurrency = 1;
    for (const field of fields) {
      const [did, does] = [applies(field, fields, config), applies(field, fields, next)];
      if (!did && does)
        changes[field.name] = config[field.name] ?? setAside.current[field.name] ?? likely[field.name];
      if (did && !does) {
        setAside.current[field.name] = config[field.name];
        changes[field.name] = undefined;
        forgetTyped({ node: node.id, field: field.name });
      }
    }
    if (node.kind === "lookup" && name === "by" && ownNames)
      Object.assign(changes, likelyColumns({ ...node, config: next }, { own: ownNames, columns: [] }), {
        by: value,
      });
    if (node.kind === "ask" && name === "schema" && value) changes.options = undefined;
    const prepared = (flow: FlowDocument) =>
      changes.mode === "count" ? withOwnElement(flow, kinds, node.id) : flow;
    store.edit((flow) => setSettings(prepared(flow), kinds, node.id, changes), { typing });
  }

  function namesFor({ name, widget, local }: Field) {
    if (local) {
      const own = ownNames?.[name] ?? [];
      const others = names.filter((each) => rootOf(each) !== local.name);
      return [...own.slice(1), ...own.slice(0, 1), ...others];
    }
    // Written into a prompt or a mail, a file is only its name and size.
    if (["llm", "email"].includes(node.kind) && widget !== "files")
      return names.filter((each) => each.files !== each.expression);
    if (!isRowKey({ node, setting: name })) return widget === "condition" ? namesInBody : names;
    return namesInBody.filter((each) => rootOf(each) === elementOf(node));
  }

  const show = (field: Field) => (
    <Fragment key={field.name}>
      <SettingField
        node={node.id}
        field={field}
        value={config[field.name]}
        names={namesFor(field)}
        onEdit={(value, typing) => edit(field, value, typing)}
      />
      {node.kind === "llm" && field.name === "prompt" && <PromptSize node={node} />}
      {node.kind === "ask" && field.name === "question" && <ReviewOffer node={node} />}
    </Fragment>
  );
  // Who is asked comes before what they are asked.
  const applying = fields
    .filter((field) => applies(field, fields, config))
    // Examples are added from a table of results, and take no room until then.
    .filter(({ name, widget }) => widget !== "examples" || config[name])
    // A question is answered by a choice, or else by a form and its exits.
    .filter(({ name }) => name !== "options" || config.options || !(config.schema || config.exits))
    .toSorted((a, b) => Number(b.widget === "connection") - Number(a.widget === "connection"));
  const isFolded = (field: Field) =>
    field.isAdvanced &&
    !(field.widget === "files" && (cameWith[field.name] || names.some(({ files }) => files)));
  const costs =
    node.kind === "llm" ? COSTS.flatMap((name) => applying.filter((each) => each.name === name)) : [];
  const advanced = applying.filter((field) => isFolded(field) && !costs.includes(field));
  return (
    <>
      {!fields.length && (
        <Text size="sm" c="dimmed">
          {kind.description}
        </Text>
      )}
      {applying.filter((field) => !isFolded(field)).map(show)}
      {costs.length > 0 && <Fold title="Lower the cost">{costs.map(show)}</Fold>}
      {advanced.length > 0 && <Fold title="More settings">{advanced.map(show)}</Fold>}
    </>
  );
}
