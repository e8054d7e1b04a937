import type { FilePreview } from "../api/files";

const LONGEST_NAME = 200;
/** The most that the server allows, and as many rows as a file may have. */
const NO_PRACTICAL_LIMIT = 1_000_000;

const startWith = (input: string) => ({
  id: "start",
  kind: "start",
  config: { inputs: { [input]: { type: "list" } } },
});

export const BLANK_FLOW = { format: 1, name: "Untitled flow", nodes: [startWith("rows")], edges: [] };

/** A model step for each row of a file. It has no positions, so the editor lays it out as Tidy would. */
export function flowForFile({ name, reading }: Pick<FilePreview, "name" | "reading">) {
  const noun = reading.format === "documents" ? "document" : "row";
  const [input, loop, step] = [`${noun}s`, `each_${noun}`, "answer"];
  const document = {
    format: 1,
    name: [...name.replace(/(?<=.)\.\w+$/, "")].slice(0, LONGEST_NAME).join(""),
    nodes: [
      startWith(input),
      {
        id: loop,
        kind: "loop",
        config: {
          mode: "linked",
          items: `{{ ${input} }}`,
          concurrency: 8,
          on_error: "continue",
          collect: "name",
          max_iterations: NO_PRACTICAL_LIMIT,
        },
      },
      { id: step, kind: "llm", parent: loop, config: { prompt: "" } },
      { id: "output", kind: "output", config: { value: `{{ ${loop} }}` } },
    ],
    edges: [
      { from: "start", to: loop },
      { from: loop, to: step, port: "body" },
      { from: step, to: loop },
      { from: loop, to: "output", port: "after" },
    ],
  };
  return { document, input, step };
}
