// The `body` of an HTTP step that follows pages is the list itself, so what reads that list changes with the settings.
import { asObject, isObject, type Json, sameJson } from "../../api/json";
import { isName, mapExpressions, soleExpression, TOKENS } from "./expressions";
import { withLeaf } from "./fallback";
import { renameKeys } from "./keyRenaming";
import { type FlowDocument, getNode, isListStep, type Kinds, updateNode } from "./model";
import { mapTemplates } from "./names";
import { setSettings } from "./settings";

/** Stands for the key `body` wherever it is read of the one step, until that read has been rewritten. */
const MARK = "paged_body_being_rewritten";
const KEY = String.raw`\.[\p{XIDS}_]\p{XIDC}*|\[(?:"[^"\\]*"|'[^'\\]*')\]`;
const KEYS = new RegExp(KEY, "gu");
const MARKED = new RegExp(String.raw`${MARK}("\])?((?:${KEY})*)`, "gu");
const IN_PAGE = new RegExp(String.raw`^page\.body((?:${KEY})*)$`, "u");

/** The keys to read of `body` in place of these, if others. */
type Change = (keys: string[]) => string[] | undefined;

function keysIn(written: string): string[] {
  return (written.match(KEYS) ?? []).map((key) => (key.startsWith(".") ? key.slice(1) : key.slice(2, -2)));
}

/** Where a page has its list. Empty if that is the whole body, or if the expression is more than a path. */
function pathOf(list: Json | undefined): string[] {
  return keysIn(IN_PAGE.exec(soleExpression(list) ?? "")?.[1] ?? "");
}

/** With `isDotted`, the text is a column's path. So is one in quotes, as `map(attribute=...)` takes it. */
function unmarked(text: string, change: Change, isDotted = false): string {
  const isInQuotes = (at: number) =>
    [...text.matchAll(TOKENS)].some(({ 0: token, index }) => index < at && at < index + token.length);
  return text.replace(MARKED, (_, closing: string | undefined, written: string, at: number) => {
    const takesDots = isDotted || (!closing && isInQuotes(at));
    const access = (key: string) => (takesDots || isName(key) ? `.${key}` : `[${JSON.stringify(key)}]`);
    return `body${closing ?? ""}${change(keysIn(written))?.map(access).join("") ?? written}`;
  });
}

function mapBodyReads(flow: FlowDocument, kinds: Kinds, id: string, change: Change): FlowDocument {
  const marked = renameKeys(flow, kinds, [id], (_, key) => (key === "body" ? MARK : undefined));
  const { nodes } = mapTemplates(marked, kinds, (text) =>
    mapExpressions(text, (expression) => unmarked(expression, change)),
  );
  return {
    ...flow,
    nodes: nodes.map((node) => {
      const field = node.config?.field;
      return isListStep(node) && typeof field === "string"
        ? { ...node, config: { ...node.config, field: unmarked(field, change, true) } }
        : node;
    }),
  };
}

const beginsWith = (keys: string[], path: string[]) => sameJson(keys.slice(0, path.length), path);

/** Whether a step reads this list of the reply. `list` is a value for `page_items`. */
export function isListRead(flow: FlowDocument, kinds: Kinds, id: string, list: string): boolean {
  const reads: string[][] = [];
  mapBodyReads(flow, kinds, id, (keys) => void reads.push(keys));
  return reads.some((keys) => beginsWith(keys, pathOf(list)));
}

/** A fallback's `body` has the shape of the step's own. */
function withFallbackBody(flow: FlowDocument, id: string, change: (body: Json) => Json): FlowDocument {
  return updateNode(flow, id, (node) => {
    const fallback = node.fallback as Json | undefined;
    if (!isObject(fallback) || fallback.body === undefined) return node;
    return { ...node, fallback: { ...fallback, body: change(fallback.body) } };
  });
}

/** Changes paging settings. The readers of the list go on reading it, or the list that is chosen in its place. */
export function setPaging(
  flow: FlowDocument,
  kinds: Kinds,
  id: string,
  changes: Record<string, Json | undefined>,
): FlowDocument {
  const changed = setSettings(flow, kinds, id, changes);
  const [before, after] = [flow, changed].map((version) => getNode(version, id).config?.page_items);
  const path = pathOf(after ?? before);
  if (before === after || !path.length) return changed;
  if (after) {
    const listIn = (body: Json) => path.reduce<Json>((inner, key) => asObject(inner)[key] ?? [], body);
    return withFallbackBody(
      mapBodyReads(changed, kinds, id, (keys) =>
        beginsWith(keys, path) ? keys.slice(path.length) : undefined,
      ),
      id,
      (body) => (isObject(body) ? listIn(body) : body),
    );
  }
  // A list has no keys, so what reads one was written for the whole reply.
  return withFallbackBody(
    mapBodyReads(changed, kinds, id, (keys) => (keys.length ? undefined : path)),
    id,
    (body) => (Array.isArray(body) ? withLeaf({}, path, body) : body),
  );
}
