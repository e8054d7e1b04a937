import { temporal } from "zundo";
import { createStore } from "zustand";
import { asObject, sameJson, withKey } from "../../api/json";
import type { Attachment } from "../../api/types";
import { type FlowDocument, findNode, idsOf } from "../document/model";
import { notesAmong } from "../document/notes";
import type { Placement } from "../document/placement";
import type { ChooserState } from "./chooser";

/**
 * One of: the step whose settings are shown, a wire, or `several` steps and notes (a lone note too).
 * `formerly` is the id that the step was selected under, if it has been renamed since.
 */
export type Selection = {
  node?: string;
  formerly?: string;
  /** The step has just been added, and the server has yet to say what it can read. */
  isNew?: boolean;
  edge?: string;
  several?: string[];
};

export function selectionOf(flow: FlowDocument, ids: string[]): Selection | undefined {
  if (!ids.length) return undefined;
  return ids.length === 1 && findNode(flow, ids[0]) ? { node: ids[0] } : { several: ids };
}

/** The selected steps and notes that the flow still has. */
export function selectedIds({ flow, selection }: { flow: FlowDocument; selection?: Selection }): string[] {
  const ids = selection?.several ?? (selection?.node === undefined ? [] : [selection.node]);
  return [...ids.filter((id) => findNode(flow, id)), ...idsOf(notesAmong(flow, ids))];
}

/** What is edited, undone and saved as one. */
export type Draft = { flow: FlowDocument; attachments: Attachment[] };

export function isSameDraft(one: Draft, other: Draft | undefined): boolean {
  return one.flow === other?.flow && one.attachments === other.attachments;
}

/** The draft as the server takes it. Without `columns`, it leaves the flow's as they are. */
export function writtenDraft({ flow, attachments }: { flow: unknown; attachments: Attachment[] }) {
  const document = withKey(asObject(flow), "columns", undefined);
  return { document, files: Object.fromEntries(attachments.map(({ input, key }) => [input, key])) };
}

export type EditorState = Draft & {
  selection?: Selection;
  /** Where the step being dragged or chosen would land; empty while a drag would change no wire. */
  placement?: Placement;
  choosing?: ChooserState;
  /** The note being typed in. */
  writing?: string;
  showsShortcuts?: boolean;
  /** A step or note to bring into view, or none for the whole flow; each request is a new object. */
  reveal?: { node?: string };
  /** The run whose states and values the canvas and the panel show, and the path of the item chosen in it. */
  watched?: { run?: string; item?: number[] };
};

type EditOptions = {
  /** Keystrokes with the same key, in quick succession, are undone together. */
  typing?: string;
  select?: Selection;
  /** The files after the edit, if it changes them. */
  attachments?: Attachment[];
};

const HISTORY_LIMIT = 200;
const TYPING_PAUSE_MS = 1500;

export function createEditorStore(initial: Omit<EditorState, "attachments"> & Partial<Draft>) {
  const state = createStore<EditorState>()(
    temporal((): EditorState => ({ attachments: [], ...initial }), {
      partialize: ({ flow, attachments, selection }) => ({ flow, attachments, selection }),
      equality: isSameDraft,
      limit: HISTORY_LIMIT,
    }),
  );
  const history = state.temporal.getState();
  let burst: { typing: string; at: number } | undefined;

  function travel(direction: "undo" | "redo") {
    burst = undefined;
    history[direction]();
  }

  return {
    state,
    /** One call is one gesture, and one undo entry. */
    edit(change: (flow: FlowDocument) => FlowDocument, options: EditOptions = {}) {
      const before = state.getState();
      const { typing, select, attachments = before.attachments } = options;
      const flow = change(before.flow);
      if (sameJson(flow, before.flow) && sameJson(attachments, before.attachments)) return;
      if (burst && burst.typing === typing && Date.now() - burst.at < TYPING_PAUSE_MS) history.pause();
      state.setState({ flow, attachments, selection: select ?? before.selection });
      history.resume();
      burst = typing === undefined ? undefined : { typing, at: Date.now() };
    },
    /** An edit that is saved, but is no undo entry of its own. */
    amend(change: (flow: FlowDocument) => FlowDocument) {
      const before = state.getState().flow;
      const flow = change(before);
      if (sameJson(flow, before)) return;
      history.pause();
      state.setState({ flow });
      history.resume();
    },
    undo: () => travel("undo"),
    redo: () => travel("redo"),
    /** Shows another document, whose past is not ours to undo. */
    replace(draft: Draft) {
      burst = undefined;
      state.setState(draft);
      history.clear();
    },
    select: (selection?: Selection) => state.setState({ selection }),
    reveal: (node?: string) => state.setState({ reveal: { node } }),
    choose: (choosing?: ChooserState, placement?: Placement) => state.setState({ choosing, placement }),
    write: (writing?: string) => state.setState({ writing }),
    showShortcuts: (showsShortcuts: boolean) => state.setState({ showsShortcuts }),
    watch: (change: EditorState["watched"]) =>
      state.setState(({ watched }) => ({ watched: { ...watched, ...change } })),
    showPlacement(placement?: Placement) {
      if (!sameJson(placement, state.getState().placement)) state.setState({ placement });
    },
  };
}

export type EditorStore = ReturnType<typeof createEditorStore>;
