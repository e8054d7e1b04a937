import { withKey } from "../../api/json";
import {
  BODY,
  backEdgesOf,
  downstream,
  edgeFrom,
  entriesOf,
  exitsOf,
  isForward,
  upstream,
  withEdges,
  withoutEdges,
} from "./edges";
import { soleExpression, template } from "./expressions";
import {
  across,
  BODY_CORNER,
  type Box,
  boxAround,
  boxOf,
  extent,
  flowAxis,
  middle,
  ORIGIN,
  pointOn,
} from "./geometry";
import { borderOf, headsOf, inOrder, outermost, shareLevel } from "./groups";
import { keepingPositions } from "./keyRenaming";
import { arrange } from "./layout";
import { fitLoopsAround } from "./loops";
import {
  enclosingLoops,
  type FlowDocument,
  type FlowNode,
  getNode,
  idsOf,
  type Kinds,
  nodesIn,
  titleOf,
  updateNode,
  withDescendants,
} from "./model";
import { COUNTERS, elementOf, ITEM, type Read, readsIn, renameReads } from "./names";
import { removeNode, withLikelySettings } from "./nodes";
import { normalize } from "./normalize";
import { depthRefusal, nesting } from "./placement";
import { freeName, isNamedAround, withOwnElement } from "./renaming";
import { shift, sizeCards, snugSize } from "./spacing";

const AFTER = "after";

/** Leaves out Start and Output, and takes in the steps between the chosen ones. */
function wrappable(flow: FlowDocument, kinds: Kinds, ids: string[]): FlowNode[] {
  const chosen = outermost(flow, ids).filter((node) => !kinds.get(node.kind)?.top_level_only);
  const [later, earlier] = [downstream, upstream].map(
    (reach) => new Set(chosen.flatMap(({ id }) => [...reach(flow, id)])),
  );
  return flow.nodes.filter(({ id }) => later?.has(id) && earlier?.has(id));
}

function allAlike(lists: string[][]): boolean {
  return (
    new Set(lists.filter((list) => list.length).map((list) => JSON.stringify(list.toSorted()))).size <= 1
  );
}

/** A loop has one way in and one way out, so it must not merge arms that were alternatives. */
export function wrapRefusal(flow: FlowDocument, kinds: Kinds, ids: string[]): string | undefined {
  const body = wrappable(flow, kinds, ids);
  if (!body[0]) return "Select the steps to repeat. Start and Output cannot go inside a loop.";
  if (!shareLevel(body) || body.some((node) => kinds.get(node.kind)?.top_level_only)) {
    return "Select steps that are all in the same loop, or all outside any.";
  }
  const { arriving, leaving } = borderOf(flow, idsOf(body));
  const sourcesOf = ({ id }: FlowNode) =>
    arriving.filter((edge) => edge.to === id).map(({ from, port }) => JSON.stringify([from, port]));
  if (!allAlike(body.map(sourcesOf))) {
    return "These steps are reached in different ways. Select the step that leads to them too.";
  }
  const forks = body.filter((node) => exitsOf(kinds, node).length > 1);
  const onward = leaving.filter((edge) => isForward(flow, edge));
  const targetsOf = ({ id }: FlowNode) => leaving.filter((edge) => edge.from === id).map((edge) => edge.to);
  const cut = allAlike(body.map(targetsOf))
    ? forks.find(({ id }) => onward.some((edge) => edge.from === id))
    : forks[0];
  if (cut) return `Select all the arms of ${titleOf(cut)} too, up to where they end or meet.`;
  const deepest = Math.max(...body.map((node) => nesting(flow, node)));
  return depthRefusal(enclosingLoops(flow, body[0]).length + 1 + deepest);
}

/** An Output that gave one of these steps' results now gives another's. */
function redirectOutputs(flow: FlowDocument, from: string[], to: string): FlowDocument {
  const readsOne = (node: FlowNode) =>
    node.kind === "output" && from.includes(soleExpression(node.config?.value) ?? "");
  const redirected = (node: FlowNode) => ({ ...node, config: { ...node.config, value: template(to) } });
  return { ...flow, nodes: flow.nodes.map((node) => (readsOne(node) ? redirected(node) : node)) };
}

function boundsOf(flow: FlowDocument, ids: string[]): Box {
  return boxAround(ids.map((id) => boxOf(getNode(flow, id))));
}

/** Puts a group where something else was, in line with its neighbours; the steps after it keep their distance. */
function takePlace(flow: FlowDocument, ids: [string, ...string[]], place: Box): FlowDocument {
  const axis = flowAxis(getNode(flow, ids[0]).parent);
  const [side, bounds, members] = [across(axis), boundsOf(flow, ids), new Set(ids)];
  const by = pointOn(axis, place[axis] - bounds[axis], middle(place, side) - middle(bounds, side));
  const followers = new Set(ids.flatMap((id) => [...downstream(flow, id)]).filter((id) => !members.has(id)));
  const placed = shift(shift(flow, members, "x", by.x), members, "y", by.y);
  return shift(placed, followers, axis, extent(bounds, axis) - extent(place, axis));
}

/** A loop hides the `loop_index` and `loop_total` of the one around it, so a step before it stores those in use. */
function storingCounters(
  flow: FlowDocument,
  kinds: Kinds,
  members: string[],
  inside: ReadonlySet<string>,
): FlowDocument {
  const isHidden = ({ node, name, binder }: Read) =>
    COUNTERS.includes(name) && inside.has(node.id) && binder !== undefined && !inside.has(binder.id);
  const used = readsIn(flow, kinds).filter(isHidden);
  const [head] = headsOf(flow, members);
  if (!used.length || !head) return flow;
  const variables = new Map(
    used.map(({ name }) => [name, freeName(flow, kinds, name.replace("loop", "outer"))]),
  );
  const values = Object.fromEntries(
    [...variables].map(([counter, variable]) => [variable, template(counter)]),
  );
  const { parent, position } = head;
  const setter = {
    id: freeName(flow, kinds, "outer_loop"),
    kind: "set",
    parent,
    position,
    config: { values },
  };
  const renamed = renameReads(flow, kinds, (read) => (isHidden(read) ? variables.get(read.name) : undefined));
  const { arriving } = borderOf(flow, members);
  const nodes = renamed.nodes.flatMap((node) => (node.id === head.id ? [setter, node] : node));
  return withEdges(
    withoutEdges({ ...renamed, nodes }, arriving),
    arriving.flatMap((edge) => [edgeFrom(edge, setter.id), edgeFrom({ from: setter.id }, edge.to)]),
  );
}

/** `item`, unless that would hide another `item` or be hidden by one. Steps may also read it in wait for this loop. */
function withFreeElement(
  flow: FlowDocument,
  kinds: Kinds,
  loop: FlowNode,
  head: FlowNode,
  inside: ReadonlySet<string>,
): FlowNode {
  const isAwaited = readsIn(flow, kinds).some(
    ({ node, name, binder }) => name === ITEM && !binder && inside.has(node.id),
  );
  const isWithin = flow.nodes.some((node) => inside.has(node.id) && elementOf(node) === ITEM);
  const isTaken = isNamedAround(flow, head, ITEM) || (isWithin && !isAwaited);
  return isTaken ? { ...loop, config: { ...loop.config, loop_var: freeName(flow, kinds, ITEM) } } : loop;
}

/** `loop` is a new node. The steps go on reading what they did. */
export function wrap(before: FlowDocument, kinds: Kinds, ids: string[], loop: FlowNode): FlowDocument {
  const body = wrappable(before, kinds, ids);
  if (!body[0]) return before;
  const inside = new Set(idsOf(body.flatMap((node) => withDescendants(before, node))));
  const named = withFreeElement(before, kinds, loop, body[0], inside);
  return keepingPositions(before, kinds, (flow) =>
    enclose(storingCounters(flow, kinds, idsOf(body), inside), kinds, idsOf(body), named),
  );
}

/** The loop takes over the wires around the steps, which keep those between them. */
function enclose(before: FlowDocument, kinds: Kinds, members: string[], loop: FlowNode): FlowDocument {
  const { arriving, leaving } = borderOf(before, members);
  const nodes = before.nodes.flatMap((node) => [
    ...(node.id === members[0] ? [withKey(loop, "parent", node.parent)] : []),
    members.includes(node.id) ? { ...node, parent: loop.id } : node,
  ]);
  let flow = withEdges(withoutEdges({ ...before, nodes }, [...arriving, ...leaving]), [
    ...arriving.map((edge) => edgeFrom(edge, loop.id)),
    ...headsOf(before, members).map(({ id }) => edgeFrom({ from: loop.id, port: BODY }, id)),
    ...leaving.flatMap((edge) => [
      edgeFrom(edge, loop.id),
      edgeFrom({ from: loop.id, port: AFTER }, edge.to),
    ]),
  ]);
  flow = sizeCards(flow, kinds);
  flow = arrange(flow, kinds, nodesIn(flow, loop.id), BODY_CORNER);
  const size = snugSize(flow, loop.id);
  flow = takePlace(
    updateNode(flow, loop.id, (node) => ({ ...node, size })),
    [loop.id],
    boundsOf(before, members),
  );
  return withLikelySettings(normalize(redirectOutputs(flow, members, loop.id), kinds), loop.id);
}

/** Removes a loop and keeps its steps, which then run once, where it was. */
export function unwrap(before: FlowDocument, kinds: Kinds, id: string): FlowDocument {
  return keepingPositions(withOwnElement(before, kinds, id), kinds, (flow) => release(flow, kinds, id));
}

function release(before: FlowDocument, kinds: Kinds, id: string): FlowDocument {
  const loop = getNode(before, id);
  const [last, ...others] = idsOf(inOrder(nodesIn(before, id)).reverse());
  if (last === undefined) return removeNode(before, kinds, id);
  const { arriving, leaving } = borderOf(before, [id]);
  const nodes = before.nodes
    .filter((node) => node !== loop)
    .map((node) => (node.parent === id ? withKey(node, "parent", loop.parent) : node));
  const edges = before.edges.filter((edge) => edge.from !== id && edge.to !== id);
  let flow = withEdges({ ...before, nodes, edges }, [
    ...arriving.flatMap((edge) => entriesOf(before, id).map((entry) => edgeFrom(edge, entry.to))),
    ...leaving.flatMap((edge) => backEdgesOf(before, id).map((back) => edgeFrom(back, edge.to))),
  ]);
  flow = sizeCards(flow, kinds);
  flow = arrange(flow, kinds, outermost(flow, [last, ...others]), ORIGIN);
  flow = normalize(redirectOutputs(takePlace(flow, [last, ...others], boxOf(loop)), [id], last), kinds);
  return fitLoopsAround(flow, kinds, last);
}
