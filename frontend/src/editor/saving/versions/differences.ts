import { asObject, sameJson } from "../../../api/json";
import { edgeKey } from "../../document/edges";
import { type FlowDocument, type FlowNode, findNode, titleOf } from "../../document/model";

/** `undefined` on one side means that it was not set there. */
export type Setting = { name: string; before: unknown; after: unknown };
export type StepChange = { node: FlowNode; change: "added" | "removed" | "changed"; settings: Setting[] };
export type Differences = {
  name?: Setting;
  steps: StepChange[];
  wires: { added: string[]; removed: string[] };
};

function settingsOf(node: FlowNode): Record<string, unknown> {
  const { id, config, position, size, collapsed, ...policies } = node;
  return { ...asObject(config), ...policies };
}

function changedSettings(before: Record<string, unknown>, after: Record<string, unknown>): Setting[] {
  return Object.keys({ ...before, ...after })
    .map((name) => ({ name, before: before[name], after: after[name] }))
    .filter((setting) => !sameJson(setting.before, setting.after));
}

/** Those that `other` lacks, between steps that both have: the rest came or went with their step. */
function wiresOnlyIn(flow: FlowDocument, other: FlowDocument): string[] {
  const shared = new Set(other.edges.map(edgeKey));
  return flow.edges.flatMap((edge) => {
    const [from, to] = [findNode(other, edge.from), findNode(other, edge.to)];
    if (!from || !to || shared.has(edgeKey(edge))) return [];
    return `${titleOf(from)}${edge.port ? ` (${edge.port})` : ""} → ${titleOf(to)}`;
  });
}

/** What tells two flows apart, other than their layout and notes. Undefined if nothing does. */
export function differences(before: FlowDocument, after: FlowDocument): Differences | undefined {
  const steps = after.nodes.flatMap((node): StepChange[] => {
    const earlier = findNode(before, node.id);
    if (!earlier) return [{ node, change: "added", settings: [] }];
    const settings = changedSettings(settingsOf(earlier), settingsOf(node));
    return settings.length ? [{ node, change: "changed", settings }] : [];
  });
  for (const node of before.nodes) {
    if (!findNode(after, node.id)) steps.push({ node, change: "removed", settings: [] });
  }
  const [name] = changedSettings({ name: before.name }, { name: after.name });
  const wires = { added: wiresOnlyIn(after, before), removed: wiresOnlyIn(before, after) };
  return name || steps.length || wires.added.length || wires.removed.length
    ? { name, steps, wires }
    : undefined;
}
