import {
  attachFiles,
  type ChosenFiles,
  copyAttached,
  detachFiles,
  type ReadingOptions,
  readAttachedAgain,
} from "../../api/files";
import type { Attachment } from "../../api/types";
import { PASTED_NAME } from "../../files/pasting";
import { inputsOf, setInput } from "../document/inputs";
import { linkWaitingLoops } from "../document/likely";
import type { FlowDocument } from "../document/model";
import { freshName } from "../document/names";
import type { Editor } from "../state/editor";

export function listInputsOf(flow: FlowDocument): string[] {
  return Object.entries(inputsOf(flow)).flatMap(([name, { type }]) => (type === "list" ? [name] : []));
}

function remember({ saver }: Editor, attachment: Attachment): void {
  saver.note(({ attachments }) => ({
    attachments: [...attachments.filter(({ input }) => input !== attachment.input), attachment],
  }));
}

function nameFor({ preview: { name, reading } }: ChosenFiles): string {
  if (reading.format === "documents") return "documents";
  return name === PASTED_NAME ? "rows" : name.replace(/\.\w+$/, "");
}

/** Without an `input`, a list input named after the file is declared for it. */
export async function attach(editor: Editor, chosen: ChosenFiles, input?: string): Promise<void> {
  const name = input ?? freshName(editor.store.state.getState().flow, nameFor(chosen));
  remember(editor, await attachFiles(editor.flowId, name, chosen));
  editor.store.edit((flow) =>
    linkWaitingLoops(input === undefined ? setInput(flow, name, { type: "list" }) : flow, name),
  );
}

export async function readAgain(editor: Editor, input: string, options: ReadingOptions): Promise<void> {
  remember(editor, await readAttachedAgain(editor.flowId, input, options));
}

/** For an input that is renamed. The old name keeps the file too, so that undoing finds it there. */
export async function attachAlsoTo(editor: Editor, input: string, to: string): Promise<void> {
  remember(editor, await copyAttached(editor.flowId, input, to));
}

export async function detach({ flowId, saver }: Editor, input: string): Promise<void> {
  await detachFiles(flowId, input);
  saver.note(({ attachments }) => ({ attachments: attachments.filter((other) => other.input !== input) }));
}
