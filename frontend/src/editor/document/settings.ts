import { type Json, type JsonObject, sameJson, withKey } from "../../api/json";
import { exitsOf } from "./edges";
import { type FlowDocument, getNode, type Kinds, updateNode } from "./model";
import { normalize } from "./normalize";

/** Sets a key beside `config`, such as the title or a step policy. */
export function setNodeKey(
  flow: FlowDocument,
  id: string,
  key: string,
  value: Json | undefined,
): FlowDocument {
  return updateNode(flow, id, (node) => withKey(node, key, value));
}

/** An undefined value removes its setting. When that changes the node's exits, its wires follow. */
export function setSettings(
  flow: FlowDocument,
  kinds: Kinds,
  id: string,
  changes: Record<string, Json | undefined>,
): FlowDocument {
  const config = Object.entries(changes).reduce<JsonObject>(
    (settings, [key, value]) => withKey(settings, key, value),
    getNode(flow, id).config ?? {},
  );
  const changed = setNodeKey(flow, id, "config", config);
  const portsIn = (version: FlowDocument) => exitsOf(kinds, getNode(version, id)).map((exit) => exit.port);
  const [before, after] = [portsIn(flow), portsIn(changed)];
  if (sameJson(before, after)) return changed;

  const edges = flow.edges.flatMap((edge) => {
    const index = before.indexOf(edge.port);
    if (edge.from !== id || index < 0 || after.includes(edge.port)) return [edge];
    const successor = after[index];
    const wasRenamed = before.length === after.length && !before.includes(successor);
    return wasRenamed ? [{ ...edge, port: successor }] : [];
  });
  return normalize({ ...changed, edges }, kinds);
}
