import { type Json, type JsonObject, sameJson, withKey } from "../../api/json";
import { edgeFrom, exitsOf } from "./edges";
import { type FlowDocument, getNode, type Kinds, updateNode } from "./model";
import { normalize } from "./normalize";
import { followersOf } from "./reviewing";

/** Sets a key beside `config`, such as the title or a step policy. */
export function setNodeKey(
  flow: FlowDocument,
  id: string,
  key: string,
  value: Json | undefined,
): FlowDocument {
  return updateNode(flow, id, (node) => withKey(node, key, value));
}

/** An undefined value removes its setting. When that changes the node's exits, its wires follow, and when it changes answer fields, so do the forms that review them. */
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
  // A form keeps its last fields while the Model step has none.
  const followers = changes.schema === undefined ? [] : followersOf(flow, id);
  const changed = followers.reduce(
    (version, follower) =>
      setNodeKey(version, follower.id, "config", { ...follower.config, schema: changes.schema ?? null }),
    setNodeKey(flow, id, "config", config),
  );
  const portsIn = (version: FlowDocument) => exitsOf(kinds, getNode(version, id)).map((exit) => exit.port);
  const [before, after] = [portsIn(flow), portsIn(changed)];
  if (sameJson(before, after)) return changed;

  const edges = flow.edges.flatMap((edge) => {
    const index = before.indexOf(edge.port);
    if (edge.from !== id || index < 0 || after.includes(edge.port)) return [edge];
    const successor = after[index];
    const wasRenamed = before.length === after.length && !before.includes(successor);
    // A step's only exit becomes the first of its named ones, and the other way round.
    const isWayOn = index === 0 && (edge.port === undefined || successor === undefined) && after.length > 0;
    return wasRenamed || isWayOn ? [edgeFrom({ from: id, port: successor }, edge.to)] : [];
  });
  return normalize({ ...changed, edges }, kinds);
}
