// Renaming an answer field, or a column of a Table among them, in its step and in all that reads it.

import { asObject, type JsonObject, textsIn, withKey, withKeyRenamed } from "../../api/json";
import { isSameKey, type KeyRenamer } from "./keyPaths";
import { entryKeys, fieldsOwner, partsOf, renameKeys } from "./keyRenaming";
import { type FlowDocument, findNode, getNode, type Kinds, titleOf, updateNode } from "./model";
import { answerFieldsOf, keyMeant, nameBeside, propertiesOf, withOutputKey, withSetting } from "./renaming";

/** The step, and the others whose field of this name is read by the same templates, as through a shared variable. */
function sharingField(flow: FlowDocument, kinds: Kinds, id: string, field: string): string[] {
  const candidates = flow.nodes
    .flatMap((node) =>
      [undefined, ...answerFieldsOf(flow, node.id)].map((table) => fieldsOwner(node.id, table)),
    )
    .filter((owner) => answerFieldsOf(flow, owner).includes(field));
  const together: string[][] = [];
  renameKeys(flow, kinds, candidates, (owners, key) => void (isSameKey(key, field) && together.push(owners)));
  const sharing = new Set([id]);
  for (const member of sharing) {
    for (const other of together.filter((owners) => owners.includes(member)).flat()) sharing.add(other);
  }
  return [...sharing].filter((other) => other === id || candidates.includes(other));
}

/** What a row has beside the columns of a step's Table, once that is flattened. */
function besideTable(flow: FlowDocument, owner: string, columns: string[]): string[] {
  const { id, table } = partsOf(owner);
  const loop = findNode(flow, getNode(flow, id).parent);
  const others = answerFieldsOf(flow, id).filter((field) => field !== table);
  const keys = loop && entryKeys(flow, loop);
  if (!keys) return others;
  const steps = [...keys].flatMap(([step, key]) => (step !== id || others.length ? key : []));
  return loop.config?.collect === "row" ? [...columns, ...steps] : steps;
}

/** `id` is that of a step, or the `fieldsOwner` of a Table's columns. `columns` are those of the step's item. */
export function renameField(
  flow: FlowDocument,
  kinds: Kinds,
  id: string,
  from: string,
  to: string,
  columns: string[] = [],
): FlowDocument {
  const owners = sharingField(flow, kinds, id, from);
  const beside = partsOf(id).table === undefined ? [] : besideTable(flow, id, columns);
  const rename: KeyRenamer = (found, written, isFlattened) => {
    const taken = isFlattened ? beside : [];
    const isMeant = taken.includes(from)
      ? isSameKey(written, nameBeside(from, taken))
      : !taken.includes(written) && found.some((owner) => keyMeant(flow, owner, written) === from);
    return isMeant ? nameBeside(to, taken) : undefined;
  };
  const renamed = (schema: JsonObject, table?: string): JsonObject => {
    const fields = propertiesOf(schema);
    if (table !== undefined) {
      const field = asObject(fields[table]);
      return {
        ...schema,
        properties: { ...fields, [table]: { ...field, items: renamed(asObject(field.items)) } },
      };
    }
    const required = schema.required && textsIn(schema.required).map((name) => (name === from ? to : name));
    return withKey({ ...schema, properties: withKeyRenamed(fields, from, to) }, "required", required);
  };
  return owners
    .map(partsOf)
    .reduce(
      (changed, { id: step, table }) =>
        updateNode(changed, step, (node) =>
          withSetting(
            withOutputKey(node, from, to, table),
            "schema",
            renamed(asObject(node.config?.schema), table),
          ),
        ),
      renameKeys(flow, kinds, owners, rename),
    );
}

/** Whether the field is read as a column of the rows of a loop that has a step with this id. */
function isCollectedBeside(
  flow: FlowDocument,
  kinds: Kinds,
  owner: string,
  field: string,
  step: string,
): boolean {
  const loop = findNode(flow, findNode(flow, step)?.parent);
  if (loop?.config?.collect !== "row") return false;
  let isRead = false;
  renameKeys(flow, kinds, [owner, loop.id], (found, key) => {
    isRead ||= found.includes(owner) && found.includes(loop.id) && isSameKey(key, field);
    return undefined;
  });
  return isRead;
}

export function fieldRefusal(
  flow: FlowDocument,
  kinds: Kinds,
  id: string,
  from: string,
  to: string,
): string | undefined {
  if (!to) return "This cannot be empty.";
  if (isCollectedBeside(flow, kinds, id, from, to))
    return `A loop puts this field in one row with the step “${to}”. Choose another name.`;
  const holder = sharingField(flow, kinds, id, from).find((owner) =>
    answerFieldsOf(flow, owner).includes(to),
  );
  if (holder === undefined) return undefined;
  return holder === id
    ? `“${to}” is there already.`
    : `${titleOf(getNode(flow, partsOf(holder).id))} has both fields.`;
}
