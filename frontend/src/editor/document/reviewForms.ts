// The edits that set up a review: an Ask step's form, and its Approve and Reject exits.
import { asText, type Json, textsIn } from "../../api/json";
import { downstream, edgeFrom, isForward, outgoing, withEdges } from "./edges";
import { mapExpressions, QUOTED, renameInTemplate, template } from "./expressions";
import { renameField } from "./fieldRenaming";
import { boxOf, end } from "./geometry";
import { fieldsOwner, partsOf } from "./keyRenaming";
import { enclosingLoops, type FlowDocument, getNode, type Kinds } from "./model";
import { mapTemplates } from "./names";
import { normalize } from "./normalize";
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
  return mapTemplates(flow, kinds, (text, { node }) =>
    [node, ...enclosingLoops(flow, node)].some((each) => later.has(each.id))
      ? renameInTemplate(text, (read) => (read === step ? name : undefined))
      : text,
  );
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
  return question.config?.wait === false
    ? changed
    : withReviewRead(setExits(changed, kinds, id, true), kinds, id, step);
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
