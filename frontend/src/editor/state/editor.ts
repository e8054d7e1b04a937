import { createContext, use } from "react";
import { useStore } from "zustand";
import type { Catalogue, Flow, Kind } from "../../api/types";
import type { Kinds } from "../document/model";
import { openDocument } from "../document/open";
import { openBackup } from "./backup";
import { createSaver, type SaveState } from "./saver";
import { createEditorStore, type EditorState } from "./store";

function kindsByName({ kinds, policies }: Catalogue): Kinds<Kind> {
  return Object.assign(new Map(kinds.map((kind) => [kind.name, kind])), { policies });
}

/** What a canvas needs. One that is made here only shows its document; an editor is a diagram that also saves. */
export function createDiagram(document: unknown, catalogue: Catalogue) {
  const kinds = kindsByName(catalogue);
  const store = createEditorStore({ flow: openDocument(document, kinds).flow });
  return { canEdit: false, catalogue, kinds, store };
}

/** One flow, open for editing. It resumes from the edits that this browser could not save, if there are any. */
export function createEditor(stored: Flow, catalogue: Catalogue) {
  const kinds = kindsByName(catalogue);
  const backup = openBackup(stored.id);
  const resumed = stored.can_edit ? backup.inherited : undefined;
  const { flow, repairs } = openDocument(resumed?.document ?? stored.document, kinds);
  const [first, second] = flow.nodes;
  const store = createEditorStore({
    flow,
    attachments: resumed?.attachments ?? stored.attachments,
    selection: first && !second ? { node: first.id } : undefined,
  });
  const saver = createSaver({
    stored,
    store,
    backup,
    clean:
      resumed || (repairs.length && stored.can_edit) ? undefined : { flow, attachments: stored.attachments },
    base: resumed ?? { revision: stored.revision, sent: [] },
    open: (document) => openDocument(document, kinds).flow,
  });
  return { flowId: stored.id, canEdit: stored.can_edit, catalogue, kinds, repairs, store, saver };
}

export type Diagram = ReturnType<typeof createDiagram>;
export type Editor = ReturnType<typeof createEditor>;

export const EditorContext = createContext<Diagram | Editor | undefined>(undefined);

export function useDiagram(): Diagram {
  const diagram = use(EditorContext);
  if (!diagram) throw new Error("No flow is open");
  return diagram;
}

export function useEditor(): Editor {
  const editor = use(EditorContext);
  if (!editor || !("saver" in editor)) throw new Error("No flow is open for editing");
  return editor;
}

export function useEditorState<T>(select: (state: EditorState) => T): T {
  return useStore(useDiagram().store.state, select);
}

export function useSaveState<T>(select: (state: SaveState) => T): T {
  return useStore(useEditor().saver.state, select);
}
