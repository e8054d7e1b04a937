import { attachFiles, detachFiles } from "../../files/api";
import { setInput } from "../document/inputs";
import { linkWaitingLoops } from "../document/likely";
import { freshName } from "../document/names";
import type { Editor } from "../state/editor";

/** Without an `input`, a list input named after the file is declared for it. */
export async function attach({ flowId, store, saver }: Editor, file: File, input?: string): Promise<void> {
  const name = input ?? freshName(store.state.getState().flow, file.name.replace(/\.\w+$/, ""));
  const attachment = await attachFiles(flowId, name, { files: [file], options: {} });
  saver.note(({ attachments }) => ({
    attachments: [...attachments.filter((other) => other.input !== name), attachment],
  }));
  store.edit((flow) =>
    linkWaitingLoops(input === undefined ? setInput(flow, name, { type: "list" }) : flow, name),
  );
}

export async function detach({ flowId, saver }: Editor, input: string): Promise<void> {
  await detachFiles(flowId, input);
  saver.note(({ attachments }) => ({ attachments: attachments.filter((other) => other.input !== input) }));
}
