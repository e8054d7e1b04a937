// An Ask step that reviews a Model step's fields, and its exits.
import { asObject, isObject, type Json, sameJson } from "../../api/json";
import { upstream } from "./edges";
import { soleExpression } from "./expressions";
import { type FlowDocument, type FlowNode, findNode, getNode } from "./model";

export const EXITS = ["approve", "reject"];

export function hasFields({ config }: FlowNode): boolean {
  return Object.keys(asObject(asObject(config?.schema).properties)).length > 0;
}

/** The Model step whose whole answer the question suggests. */
export function reviewedBy(flow: FlowDocument, question: FlowNode): FlowNode | undefined {
  const step =
    question.kind === "ask" ? findNode(flow, soleExpression(question.config?.suggestion)) : undefined;
  return step?.kind === "llm" ? step : undefined;
}

/** The nearest Model step before the question. */
export function draftBefore(flow: FlowDocument, question: FlowNode): FlowNode | undefined {
  return [...upstream(flow, question.id)].map((id) => getNode(flow, id)).find(({ kind }) => kind === "llm");
}

/** The questions that review this step with its very fields, and so change with them. */
export function followersOf(flow: FlowDocument, id: string): FlowNode[] {
  const schema: Json | undefined = findNode(flow, id)?.config?.schema;
  return flow.nodes.filter(
    (node) => isObject(schema) && reviewedBy(flow, node)?.id === id && sameJson(node.config?.schema, schema),
  );
}
