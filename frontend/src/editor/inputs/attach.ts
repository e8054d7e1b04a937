import {
  type ChosenFiles,
  holdsDocuments,
  keepFiles,
  keepReadAgain,
  type ReadingOptions,
} from "../../api/files";
import type { Attachment } from "../../api/types";
import { PASTED_NAME } from "../../files/pasting";
import { inputsOf, setInput } from "../document/inputs";
import type { FlowDocument } from "../document/model";
import { freshName } from "../document/names";
import { linkWaitingSteps } from "../document/suggestions";
import { withSavedDraft } from "../saving/draft";
import type { Editor } from "../state/editor";

/** Makes the steps that are to use a newly attached list read it. */
export type Linking = (flow: FlowDocument, input: string) => FlowDocument;

/** Gives one name that file, or none. */
export function withFile(attachments: Attachment[], input: string, file?: Attachment): Attachment[] {
  return [...attachments.filter((each) => each.input !== input), ...(file ? [{ ...file, input }] : [])];
}

/**
 * A renamed input leaves its file under the old name too, where the published version and a restored one look for
 * it. So whatever happens to the file later happens under those names as well.
 */
function replaced({ store }: Editor, input: string, file?: Attachment): Attachment[] {
  const { flow, attachments } = store.state.getState();
  const key = attachments.find((each) => each.input === input)?.key;
  const earlierNames = attachments
    .filter((each) => each.key === key && !Object.hasOwn(inputsOf(flow), each.input))
    .map((each) => each.input);
  return [...earlierNames, input].reduce((all, name) => withFile(all, name, file), attachments);
}

function nameFor({ preview: { name, reading } }: ChosenFiles): string {
  if (holdsDocuments(reading)) return reading.format === "pages" ? "pages" : "documents";
  return name === PASTED_NAME ? "rows" : name.replace(/\.\w+$/, "");
}

/** Without an `input`, a list input named after the file is declared for it. */
export async function attach(
  editor: Editor,
  chosen: ChosenFiles,
  input?: string,
  link: Linking = linkWaitingSteps,
): Promise<void> {
  const { store, saver, flowId } = editor;
  const name = input ?? freshName(store.state.getState().flow, nameFor(chosen));
  const file = await keepFiles(flowId, name, chosen);
  store.edit((flow) => link(input === undefined ? setInput(flow, name, { type: "list" }) : flow, name), {
    attachments: replaced(editor, name, file),
  });
  await saver.flush();
}

async function change(editor: Editor, input: string, file?: Attachment): Promise<void> {
  editor.store.edit((flow) => flow, { attachments: replaced(editor, input, file) });
  await editor.saver.flush();
}

export async function readAgain(editor: Editor, input: string, options: ReadingOptions): Promise<void> {
  await withSavedDraft(editor, async (revision) =>
    change(editor, input, await keepReadAgain(editor.flowId, input, revision, options)),
  );
}

export function detach(editor: Editor, input: string): Promise<void> {
  return change(editor, input);
}
