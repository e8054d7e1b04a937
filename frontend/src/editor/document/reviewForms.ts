// The edits that set up a review: an Ask step's form, and its Approve and Reject exits.
import { asText, type Json, textsIn } from "../../api/json";
import { join } from "./autoWiring";
import { downstream, edgeFrom, isForward, outgoing, withEdges, withoutEdges } from "./edges";
import { isName, mapExpressions, QUOTED, renameInTemplate, soleExpression, template } from "./expressions";
import { renameField } from "./fieldRenaming";
import { boxOf, end } from "./geometry";
import { isSameKey } from "./keyPaths";
import { entryKeys, fieldsOwner, partsOf, renameKeys } from "./keyRenaming";
import { enclosingLoops, type FlowDocument, type FlowNode, findNode, getNode, type Kinds } from "./model";
import { freshName, mapTemplates } from "./names";
import { normalize } from "./normalize";
import { placementOn } from "./placement";
import { EXITS, followersOf, hasFields } from "./reviewing";
import { setSettings } from "./settings";
import { shiftFollowers } from "./spacing";

/** Before the next step, for the wire that turns back from Reject. */
const EXITS_ROOM = 136;

/** With exits, a written answer is the field `text` beside the decision. What read it whole goes on reading it. */
function withTextRead(flow: FlowDocument, kinds: Kinds, id: string, asField: boolean): FlowDocument {
  const node = getNode(flow, id);
  const names = [id, asText(node.output_variable)].filter(Boolean);
  return mapTemplates(flow, kinds, (text, reader) => {
    const own = reader.node.id === id && reader.setting === "guardrail" ? ["output"] : names;
    const name = String.raw`(?<![\p{XIDC}.])(?<!\|\s*)(${own.join("|")})`;
    const read = asField ? String.raw`${name}(?![\p{XIDC}.(])` : String.raw`${name}\.text(?!\p{XIDC})`;
    const pattern = new RegExp(`${QUOTED}|${read}`, "gu");
    return mapExpressions(text, (expression) =>
      expression.replace(pattern, (whole, found?: string) =>
        found ? `${found}${asField ? ".text" : ""}` : whole,
      ),
    );
  });
}

/** Approve takes over the step's wires. In a loop, Reject ends the item. */
export function setExits(flow: FlowDocument, kinds: Kinds, id: string, isOn: boolean): FlowDocument {
  const node = getNode(flow, id);
  if (isOn === textsIn(node.config?.exits).length > 0) return flow;
  const changes: Record<string, Json | undefined> = isOn
    ? { exits: EXITS, options: undefined, wait: undefined }
    : { exits: undefined };
  const changed = setSettings(
    hasFields(node) ? flow : withTextRead(flow, kinds, id, isOn),
    kinds,
    id,
    changes,
  );
  if (!isOn || node.parent === undefined) return changed;
  const [, ...later] = downstream(changed, id);
  const gaps = later.map((next) => boxOf(getNode(changed, next)).x - end(boxOf(node), "x"));
  const spaced = shiftFollowers(changed, id, Math.max(0, EXITS_ROOM - Math.min(...gaps)));
  return normalize(withEdges(spaced, [edgeFrom({ from: id, port: "reject" }, node.parent)]), kinds);
}

/** The steps after the question go on from what was reviewed, or the person's edits would be lost without a word. */
function withReviewRead(flow: FlowDocument, kinds: Kinds, id: string, step: string): FlowDocument {
  const rejecting = outgoing(flow, id).filter((edge) => edge.port === "reject" && isForward(flow, edge));
  const later = downstream(flow, id);
  for (const other of [id, ...rejecting.flatMap(({ to }) => [...downstream(flow, to)])]) later.delete(other);
  const question = getNode(flow, id);
  const name = question.config?.exits && !hasFields(question) ? `${id}.text` : id;
  const names = [step, getNode(flow, step).output_variable];
  return mapTemplates(flow, kinds, (text, { node }) =>
    isAmong(flow, node, later)
      ? renameInTemplate(text, (read) => (names.includes(read) ? name : undefined))
      : text,
  );
}

function isAmong(flow: FlowDocument, node: FlowNode, ids: Set<string>): boolean {
  return [node, ...enclosingLoops(flow, node)].some((each) => ids.has(each.id));
}

/** Stands for two keys, such as `gate.text`, since a rename can only put one key in another's place. */
const TWO_KEYS = "reviewed_text_of_the_question";

function keyRead(key: string): string {
  return isName(key) ? `.${key}` : `["${key}"]`;
}

/** The same for the steps that find the draft in the loop's results, as `item.draft` in a later loop. */
function withReviewedRows(
  flow: FlowDocument,
  kinds: Kinds,
  loop: FlowNode,
  id: string,
  step: string,
): FlowDocument {
  const keys = entryKeys(flow, loop);
  const [from, to] = [keys?.get(step), keys?.get(id)];
  if (from === undefined || to === undefined) return flow;
  const renamed = (key: string) =>
    renameKeys(flow, kinds, [loop.id], (_, read) => (isSameKey(read, from) ? key : undefined));
  if (hasFields(getNode(flow, id))) return renamed(to);
  const asPath = (text: string) => text.replaceAll(TWO_KEYS, `${to}.text`);
  const changed = mapTemplates(renamed(TWO_KEYS), kinds, (text) =>
    asPath(
      text.replace(new RegExp(String.raw`\.${TWO_KEYS}(?!")|\["${TWO_KEYS}"\]`, "g"), `${keyRead(to)}.text`),
    ),
  );
  const withColumn = (node: FlowNode) =>
    asText(node.config?.field).includes(TWO_KEYS)
      ? { ...node, config: { ...node.config, field: asPath(asText(node.config?.field)) } }
      : node;
  return { ...changed, nodes: changed.nodes.map(withColumn) };
}

/**
 * Rejecting is ordinary, so the steps that go on from the loop's rows get a Filter, where they would fail for each
 * rejected one. An Output of the whole list keeps every row. Nothing is added to a flow that reads the decision, or
 * that pairs rows by their index, which a Filter would shift.
 */
function withoutRejected(flow: FlowDocument, kinds: Kinds, loop: FlowNode, id: string): FlowDocument {
  const [kind, later] = [kinds.get("filter"), downstream(flow, loop.id)];
  later.delete(loop.id);
  if (!kind) return flow;
  const filter = freshName(flow, "approved");
  const names = [loop.id, asText(loop.output_variable)].filter(Boolean).join("|");
  const list = String.raw`(?<![\p{XIDC}.])(?<!\|\s*)(${names})(?!\p{XIDC}|\s*\|\s*(?:length|count))`;
  const pattern = new RegExp(`${QUOTED}|${list}`, "gu");
  let [isRead, isLeftAlone] = [false, false];
  const relinked = mapTemplates(flow, kinds, (text, { node }) => {
    if (!isAmong(flow, node, later) || (node.kind === "output" && isName(soleExpression(text) ?? "")))
      return text;
    return mapExpressions(text, (expression) => {
      isLeftAlone ||= /[.'"]decision\b|\[[^\]]*\bloop_index\b/.test(expression);
      return expression.replace(pattern, (whole, found?: string) => {
        isRead ||= found !== undefined;
        return found ? filter : whole;
      });
    });
  });
  if (!isRead || isLeftAlone) return flow;
  const key = entryKeys(flow, loop)?.get(id);
  // A row that failed has no decision. It goes on, so that later steps report it.
  const condition = `item${key === undefined ? "" : keyRead(key)}.decision | default("") != "rejected"`;
  const node = { id: filter, kind: kind.name, config: { items: template(loop.id), if: template(condition) } };
  const [first, ...others] = outgoing(flow, loop.id).filter((edge) => isForward(flow, edge));
  if (!first) return flow;
  const joined = join(
    { ...relinked, nodes: [...relinked.nodes, node] },
    kinds,
    [filter],
    placementOn(flow, first),
  );
  const moved = others.map(({ to }) => edgeFrom({ from: filter }, to));
  return normalize(withEdges(withoutEdges(joined, others), moved), kinds);
}

/** Makes the question a review of that step's answer, with its fields if it has any. */
export function review(flow: FlowDocument, kinds: Kinds, id: string, step: string): FlowDocument {
  const [question, draft] = [getNode(flow, id), getNode(flow, step)];
  const changed = setSettings(flow, kinds, id, {
    question: asText(question.config?.question).trim() ? question.config?.question : "Is this right?",
    options: undefined,
    schema: hasFields(draft) ? draft.config?.schema : undefined,
    suggestion: template(step),
  });
  // A step that does not wait has no answer to leave by.
  if (question.config?.wait === false) return changed;
  const reviewed = withReviewRead(setExits(changed, kinds, id, true), kinds, id, step);
  const loop = findNode(reviewed, question.parent);
  return loop
    ? withoutRejected(withReviewedRows(reviewed, kinds, loop, id, step), kinds, loop, id)
    : reviewed;
}

/** As `renameField`, and in the forms that follow that step too. */
export function renameReviewedField(
  flow: FlowDocument,
  kinds: Kinds,
  owner: string,
  from: string,
  to: string,
  columns?: string[],
): FlowDocument {
  const { id, table } = partsOf(owner);
  const owners = [owner, ...followersOf(flow, id).map((form) => fieldsOwner(form.id, table))];
  return owners.reduce((changed, each) => renameField(changed, kinds, each, from, to, columns), flow);
}
