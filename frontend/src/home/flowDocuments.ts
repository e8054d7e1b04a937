export const BLANK_FLOW = {
  format: 1,
  name: "Untitled flow",
  nodes: [{ id: "start", kind: "start", config: { inputs: { rows: { type: "list" } } } }],
  edges: [],
};

/** Only tells a flow from some other file; what is wrong inside a flow is for the server to say. */
export async function readFlowFile(file: File): Promise<object> {
  const advice = "Choose a .json file that was exported from a flow.";
  let document: unknown;
  try {
    document = JSON.parse(await file.text());
  } catch {
    throw new Error(`${file.name} is not a flow: it is not valid JSON. ${advice}`);
  }
  if (typeof document !== "object" || document === null || !("nodes" in document)) {
    throw new Error(`${file.name} is not a flow: it has no list of nodes. ${advice}`);
  }
  return document;
}
