import { parseJson, writeJson } from "../api/json";
import { saveText } from "../ui/saveText";

/** The server keeps 5 MB, which indented as in an export can be several times that. */
const LARGEST_FILE = 30_000_000;
const ADVICE = "Choose a .json file that was exported from a flow.";

/** Only tells a flow from some other file; what is wrong inside a flow is for the server to say. */
export async function readFlowFile(file: File): Promise<object> {
  if (file.size > LARGEST_FILE) {
    throw new Error(`${file.name} is too large: a flow holds at most 5 MB. Attach long lists as files.`);
  }
  let document: unknown;
  try {
    document = parseJson(await file.text());
  } catch {
    throw new Error(`${file.name} is not a flow: it is not valid JSON. ${ADVICE}`);
  }
  if (typeof document !== "object" || document === null || !("nodes" in document)) {
    throw new Error(`${file.name} is not a flow: it has no list of nodes. ${ADVICE}`);
  }
  return document;
}

/** Whether a dropped file is a flow, rather than rows that happen to be JSON. */
export async function isFlowFile(file: File): Promise<boolean> {
  if (!/\.json$/i.test(file.name)) return false;
  const opening = await file.slice(0, 1000).text();
  if (!opening.trimStart().startsWith("{")) return false;
  // Its opening is all that can be told of one that is cut short or too large, whose import then says why it fails.
  const opensLikeOne = /"format"\s*:\s*\d/.test(opening) && /"(nodes|edges)"\s*:/.test(opening);
  const hasFormat = (document: object) => "format" in document;
  return opensLikeOne || readFlowFile(file).then(hasFormat, () => false);
}

export function exportFlow(flow: unknown, name: string): void {
  saveText(`${writeJson(flow, 2)}\n`, `${name}.json`, "application/json");
}
