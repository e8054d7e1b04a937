import { createStore } from "zustand";
import { ApiError } from "../../api/client";
import { duplicateFlow, getFlow, saveFlow } from "../../api/flows";
import { asObject, sameJson } from "../../api/json";
import type { Flow } from "../../api/types";
import type { FlowDocument } from "../document/model";
import type { Backup, openBackup } from "./backup";
import { type Draft, type EditorStore, isSameDraft, writtenDraft } from "./store";

export type SaveState = {
  /** The server's last word on the flow: its problems, attachments and published version. */
  saved: Flow;
  status: "saved" | "saving" | "failed" | "conflict";
  error?: Error;
  /** Whether the unsaved edits would survive a reload. */
  isBackedUp: boolean;
};

const SAVE_DELAY_MS = 500;
const RETRY_DELAY_MS = 3000;
/** Bounds the backup during a long outage. Forgetting a save that did arrive costs only a needless question. */
const UNANSWERED_KEPT = 3;
/** Leaves room in a name for what marks it as a copy. */
const NAME_KEPT = 180;

type Options = {
  stored: Flow;
  store: EditorStore;
  backup: ReturnType<typeof openBackup>;
  /** The draft on the canvas that needs no saving, if the canvas opens with one. */
  clean?: Draft;
  /** The edits on the canvas were made on this state of the draft. */
  base: Pick<Backup, "revision" | "sent">;
  open: (document: unknown) => FlowDocument;
};

/** No answer, or a proxy's, leaves it open whether the server stored the document. */
function mayHaveArrived(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status === 0 || error.status >= 500;
}

const writtenFlow = ({ document, attachments }: Flow) => writtenDraft({ flow: document, attachments });

export function createSaver({ stored, store, backup, open, ...options }: Options) {
  let { clean } = options;
  let { revision, sent } = options.base;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let saving: Promise<void> | undefined;
  let isWatching = false;
  const current = (): Draft => {
    const { flow, attachments } = store.state.getState();
    return { flow, attachments };
  };
  const isClean = () => isSameDraft(current(), clean);
  const show = ({ document, attachments }: Flow) => store.replace({ flow: open(document), attachments });
  const state = createStore<SaveState>(() => ({
    saved: stored,
    status: isClean() ? "saved" : "saving",
    isBackedUp: true,
  }));

  function backUp() {
    const { flow: document, attachments } = current();
    state.setState({
      isBackedUp: backup.keep(isClean() ? undefined : { revision, document, attachments, sent }),
    });
  }

  function saveIn(delay: number) {
    clearTimeout(timer);
    if (isWatching) timer = setTimeout(flush, delay);
  }

  function accept(saved: Flow, shown: Draft | undefined) {
    [revision, clean, sent] = [saved.revision, shown, []];
    state.setState({ saved, status: isClean() ? "saved" : "saving", error: undefined });
    backUp();
  }

  /** A newer revision is no conflict when it is one of our own saves, whose answer was lost. */
  async function examineConflict() {
    const theirs = await getFlow(stored.id);
    if (sameJson(writtenFlow(theirs), writtenDraft(current()))) accept(theirs, current());
    else if (sent.some((draft) => sameJson(draft, writtenFlow(theirs)))) accept(theirs, undefined);
    else state.setState({ status: "conflict", error: undefined });
  }

  async function saveOnce() {
    const draft = current();
    const [written, earlier] = [writtenDraft(draft), sent];
    sent = [...earlier.filter((other) => !sameJson(other, written)), written].slice(-UNANSWERED_KEPT);
    clean = undefined;
    backUp();
    try {
      accept(await saveFlow(stored.id, { ...written, revision }), draft);
    } catch (error) {
      if (mayHaveArrived(error)) throw error;
      sent = earlier;
      if (error instanceof ApiError && error.status === 409) await examineConflict();
      else throw error;
    }
  }

  async function saveAll() {
    try {
      while (!isClean() && state.getState().status !== "conflict") await saveOnce();
      if (isClean()) state.setState({ status: "saved" });
    } catch (error) {
      state.setState({ status: "failed", error: error as Error });
      saveIn(RETRY_DELAY_MS);
    }
  }

  /** Saves now, and tells whether the server holds what the canvas shows. */
  async function flush(): Promise<boolean> {
    clearTimeout(timer);
    saving ??= saveAll().finally(() => {
      saving = undefined;
    });
    await saving;
    return isClean();
  }

  function onEdit() {
    backUp();
    if (state.getState().status === "saved") state.setState({ status: "saving" });
    saveIn(SAVE_DELAY_MS);
  }

  return {
    state,
    flush,
    isClean,
    /** Autosaves until the returned function is called. */
    watch(): () => void {
      isWatching = true;
      backUp();
      saveIn(0);
      const unsubscribe = store.state.subscribe((now, before) => {
        if (!isSameDraft(now, before)) onEdit();
      });
      return () => {
        isWatching = false;
        unsubscribe();
      };
    },
    /** Shows what was saved elsewhere meanwhile, unless there are edits here that it would replace. Tells if it did. */
    async catchUp(): Promise<boolean> {
      const known = revision;
      if (!isClean()) return false;
      // Without an answer the canvas stays as it is, and the next save meets the same fault and reports it.
      const theirs = await getFlow(stored.id).catch(() => undefined);
      if (!theirs || theirs.revision <= known || revision !== known || !isClean()) return false;
      show(theirs);
      accept(theirs, current());
      return true;
    },
    note(change: (saved: Flow) => Partial<Flow>) {
      state.setState(({ saved }) => ({ saved: { ...saved, ...change(saved) } }));
    },
    /** Goes on with one side, once the other is safe in a flow of its own, which is returned. */
    async resolveConflict(keep: "mine" | "theirs"): Promise<Flow> {
      const theirs = await getFlow(stored.id);
      const { document, files } = keep === "mine" ? writtenFlow(theirs) : writtenDraft(current());
      const other = asObject(document);
      const suffix = keep === "mine" ? "other version" : "my version";
      const name = [...String(other.name ?? theirs.name)].slice(0, NAME_KEPT).join("");
      const copy = await duplicateFlow(stored.id, {
        document: { ...other, name: `${name} (${suffix})` },
        files,
      });
      if (keep === "theirs") show(theirs);
      accept(theirs, keep === "theirs" ? current() : undefined);
      await flush();
      return copy;
    },
  };
}
