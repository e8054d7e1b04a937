import { type FilePreview, holdsDocuments } from "../api/files";
import { fileUnlessText } from "../documents/file";

const LONGEST_NAME = 200;
/** The most that the server allows, and as many rows as a file may have. */
const NO_PRACTICAL_LIMIT = 1_000_000;

const startWith = (input: string) => ({
  id: "start",
  kind: "start",
  config: { inputs: { [input]: { type: "list" } } },
});

export const BLANK_FLOW = { format: 1, name: "Untitled flow", nodes: [startWith("rows")], edges: [] };

const READING = "Read this document, and give its details as they are written in it.";

/** A text costs less than a picture, and any model takes it. Scans may yet come, when the documents are replaced. */
function stepFor(documents: FilePreview["documents"]) {
  if (!documents.length) return { prompt: "" };
  return documents.some(({ state }) => state === "scan" || state === "partly")
    ? { prompt: READING, attachments: "{{ item.file }}" }
    : {
        prompt: `${READING}\n\n{{ item.text | default("") }}`,
        attachments: `{{ ${fileUnlessText("item")} }}`,
      };
}

/** A model step for each row of a file. It has no positions, so the editor lays it out as Tidy would. */
export function flowForFile({
  name,
  reading,
  documents,
  columns,
}: Pick<FilePreview, "name" | "reading" | "documents" | "columns">) {
  const noun = reading.format === "pages" ? "page" : holdsDocuments(reading) ? "document" : "row";
  // In the loop's rows, a step's id would take the place of a column of that name.
  const step = columns.includes("answer") ? "model_answer" : "answer";
  const [input, loop] = [`${noun}s`, `each_${noun}`];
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
          collect: "row",
          max_iterations: NO_PRACTICAL_LIMIT,
        },
      },
      { id: step, kind: "llm", parent: loop, config: { ...stepFor(documents), share_identical: true } },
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
