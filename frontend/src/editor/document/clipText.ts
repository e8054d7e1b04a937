// The clipboard may hold anything. What gets through here can be drawn, edited and saved.

import { isObject, type Json, parseJson } from "../../api/json";
import { formatCount } from "../../ui/format";
import { clipOf, isEmpty } from "./clips";
import { drawnExits, exitsOf, isEntry } from "./edges";
import { type FlowDocument, type FlowNode, findNode, getNode, idsOf, isLoop, type Kinds } from "./model";
import { openDocument } from "./open";
import { depthRefusal } from "./placement";
import { directionRefusal } from "./wires";

const MOST_CHARACTERS = 2_000_000;
const MOST_STEPS = 1000;
const MOST_WIRES = 4000;
/** The server's limit on how deep a document's values nest. */
const DEEPEST_VALUE = 100;
/** Beyond this, positions lose the precision that moving nodes apart relies on. */
const FARTHEST = 1e7;
const NO_STEPS =
  "The clipboard holds no steps. Copy steps from a flow, or a whole flow as JSON, and paste again.";

type Check = (value: Json | undefined) => boolean;

const isText: Check = (value) => typeof value === "string";
const isCoordinate: Check = (value) => typeof value === "number" && Math.abs(value) < FARTHEST;
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || value === null || check(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const shaped =
  (checks: Record<string, Check>): Check =>
  (value) =>
    isObject(value) && Object.entries(checks).every(([key, check]) => check(value[key]));

const isPoint = shaped({ x: isCoordinate, y: isCoordinate });
const isSize = shaped({ width: isCoordinate, height: isCoordinate });
const isNode = shaped({
  id: isText,
  kind: isText,
  parent: optional(isText),
  title: optional(isText),
  config: optional(isObject),
  position: optional(isPoint),
  size: optional(isSize),
  collapsed: optional((value) => typeof value === "boolean"),
});
const isFlow = shaped({
  format: (value) => value === 1,
  nodes: listOf(isNode),
  edges: optional(listOf(shaped({ from: isText, to: isText, port: optional(isText) }))),
  notes: optional(listOf(shaped({ id: isText, text: isText, position: isPoint, size: isSize }))),
});

function isShallow(value: Json, room: number): boolean {
  if (!isObject(value) && !Array.isArray(value)) return true;
  return room > 0 && Object.values(value).every((entry) => isShallow(entry, room - 1));
}

function parsed(text: string): Json {
  try {
    return parseJson(text);
  } catch {
    return null;
  }
}

/** Read from the nodes as they come, since laying out a tower of loops takes long. */
function deepestIn(flow: FlowDocument): number {
  const depthOf = (node: FlowNode) => {
    const loops = new Set(isLoop(node) ? [node] : []);
    for (const loop of loops) loops.add(findNode(flow, loop.parent) ?? loop);
    return loops.size;
  };
  return Math.max(0, ...flow.nodes.map(depthOf));
}

/** Whether each wire could have been drawn, and each step put where it is. */
function isSound(clip: FlowDocument, kinds: Kinds): boolean {
  const isMisplaced = clip.nodes.some(
    (node) => node.parent !== undefined && kinds.get(node.kind)?.top_level_only,
  );
  return (
    !isMisplaced &&
    clip.edges.every((edge) => {
      const source = getNode(clip, edge.from);
      const exits = kinds.has(source.kind) ? exitsOf(kinds, source) : drawnExits(clip, kinds, source);
      return (
        (isEntry(clip, edge) || exits.some(({ port }) => port === edge.port)) && !directionRefusal(clip, edge)
      );
    })
  );
}

export function readClip(text: string, kinds: Kinds): { clip: FlowDocument } | { refusal: string } {
  const tooMuch = `That is too much to paste: the limit is ${formatCount(MOST_STEPS)} steps and 2 MB. To bring in a larger flow, import it on Home.`;
  if (text.length > MOST_CHARACTERS) return { refusal: tooMuch };
  const value = parsed(text);
  if (!isFlow(value) || !isShallow(value, DEEPEST_VALUE)) return { refusal: NO_STEPS };
  const { nodes, edges, notes } = value as unknown as Partial<FlowDocument> & Pick<FlowDocument, "nodes">;
  if (nodes.length + (notes?.length ?? 0) > MOST_STEPS || (edges?.length ?? 0) > MOST_WIRES)
    return { refusal: tooMuch };

  const tooDeep = depthRefusal(deepestIn({ nodes, edges: [] }));
  if (tooDeep) return { refusal: tooDeep };

  const { flow } = openDocument({ nodes, edges, notes }, kinds);
  const clip = clipOf(flow, idsOf([...flow.nodes, ...(flow.notes ?? [])]));
  if (isEmpty(clip)) return { refusal: NO_STEPS };
  return isSound(clip, kinds)
    ? { clip }
    : {
        refusal:
          "These steps are wired or nested in a way that cannot run. Fix their problems, and copy them again.",
      };
}
