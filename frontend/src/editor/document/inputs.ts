import { asObject, type JsonObject, withKey } from "../../api/json";
import { type FlowDocument, type FlowNode, updateNode } from "./model";

export function startOf(flow: FlowDocument): FlowNode | undefined {
  return flow.nodes.find((node) => node.kind === "start");
}

export function inputsOf(flow: FlowDocument): Record<string, JsonObject> {
  const declared = Object.entries(asObject(startOf(flow)?.config?.inputs));
  return Object.fromEntries(declared.map(([name, input]) => [name, asObject(input)]));
}

export function listInputsOf(flow: FlowDocument): string[] {
  return Object.entries(inputsOf(flow)).flatMap(([name, { type }]) => (type === "list" ? [name] : []));
}

/** Whether the name is that of a list input which has no file yet. */
export function lacksFile(flow: FlowDocument, attachments: { input: string }[], name: string): boolean {
  const input = inputsOf(flow)[name];
  return input?.type === "list" && !("default" in input) && !attachments.some((each) => each.input === name);
}

export function setInputs(flow: FlowDocument, inputs: JsonObject): FlowDocument {
  const start = startOf(flow);
  return start
    ? updateNode(flow, start.id, (node) => ({ ...node, config: { ...node.config, inputs } }))
    : flow;
}

/** Declares an input, or removes it when `input` is undefined. */
export function setInput(flow: FlowDocument, name: string, input: JsonObject | undefined): FlowDocument {
  return setInputs(flow, withKey(inputsOf(flow), name, input));
}
