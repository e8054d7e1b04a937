import { attachFile, detachFile } from "../../api/flows";
import { setInput } from "../document/inputs";
import { linkWaitingLoops } from "../document/likely";
import { freshName } from "../document/names";
import { saveFirst } from "../saving/saveFirst";
import type { Editor } from "../state/editor";

export async function attach(editor: Editor, input: string, file: File): Promise<void> {
  await saveFirst(editor);
  const attachment = await attachFile(editor.flowId, input, file);
  editor.saver.note(({ attachments }) => ({
    attachments: [...attachments.filter((other) => other.input !== input), attachment],
  }));
  editor.store.edit((flow) => linkWaitingLoops(flow, input));
}

/** Declares a list input named after the file; a file that is refused leaves no input behind. */
export async function attachAsNewInput(editor: Editor, file: File): Promise<void> {
  const { store } = editor;
  const input = freshName(store.state.getState().flow, file.name.replace(/\.\w+$/, ""));
  store.edit((flow) => setInput(flow, input, { type: "list" }));
  try {
    await attach(editor, input, file);
  } catch (error) {
    store.edit((flow) => setInput(flow, input, undefined));
    throw error;
  }
}

export async function detach({ flowId, saver }: Editor, input: string): Promise<void> {
  await detachFile(flowId, input);
  saver.note(({ attachments }) => ({ attachments: attachments.filter((other) => other.input !== input) }));
}
