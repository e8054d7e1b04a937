import { ActionIcon } from "@mantine/core";
import { Check, CircleAlert, Flag, History, type LucideIcon, PenLine, PenOff, Undo2 } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { asText } from "../api/json";
import { formatAgo } from "../ui/format";
import { type Status, StatusBadge } from "../ui/StatusBadge";
import classes from "./corrections.module.css";
import { keyOf, type Mark, type Target } from "./requests";
import { type Draft, save, useDrafts } from "./saving";

export const SAVING = "Saving…";
export const STALE = "Stale: this was worked out from a value that has since changed by a correction.";

/** It applies, but its row has changed, and confirming it again clears that. */
export const isFlagged = ({ applies, changed }: Mark) => applies && changed.length > 0;

const LONGEST_QUOTED = 300;

const quoted = (value: unknown) => (asText(value) ? `“${asText(value).slice(0, LONGEST_QUOTED)}”` : "empty");

export const cellName = ({ node, field }: Mark) => (field === null ? node : `${node}.${field}`);

export function describeAuthor({ confirms, author, corrected_at }: Mark): string {
  return `${confirms ? "Confirmed" : "Corrected"} by ${author || "a former member"}, ${formatAgo(corrected_at, Date.now())}.`;
}

/** What needs a person's attention, if anything does. */
export function describeDoubt(mark: Mark): string | undefined {
  if (!mark.applies)
    return mark.flagged
      ? `Not applied: ${quoted(mark.value)} no longer fits the step's answer fields. Take it back, or correct the same field again.`
      : `Not applied in this run, which reuses nothing. The correction is ${quoted(mark.value)}.`;
  if (!isFlagged(mark)) return undefined;
  const names = new Intl.ListFormat("en").format(mark.changed);
  return `Flagged: ${names} ${mark.changed.length === 1 ? "has" : "have"} changed since. Confirm it again, or correct it.`;
}

export function describeMark(mark: Mark): string {
  const own = mark.applies && !mark.confirms && `The step's own answer was ${quoted(mark.original)}.`;
  return [describeDoubt(mark), describeAuthor(mark), own].filter(Boolean).join(" ");
}

const ICONS = {
  corrected: PenLine,
  confirmed: Check,
  flagged: Flag,
  unapplied: PenOff,
  stale: History,
  refused: CircleAlert,
};

type Look = { kind: keyof typeof ICONS; words: string };

export function lookOf(mark: Mark | null, isStale: boolean, draft?: Draft): Look | undefined {
  if (draft?.refusal) return { kind: "refused", words: `Not saved. ${draft.refusal}` };
  if (draft && draft.change.kind !== "take back") {
    const confirms = draft.change.kind === "confirm" && (!mark?.applies || mark.confirms);
    return { kind: confirms ? "confirmed" : "corrected", words: SAVING };
  }
  if (isStale && !mark?.applies) return { kind: "stale", words: STALE };
  if (!mark) return undefined;
  const made = mark.confirms ? "confirmed" : "corrected";
  return {
    kind: !mark.applies ? "unapplied" : isFlagged(mark) ? "flagged" : made,
    words: describeMark(mark),
  };
}

export function MarkIcon({ kind, words }: Look) {
  const Icon = ICONS[kind];
  return <Icon className={classes.mark} data-kind={kind} size={13} role="img" aria-label={words} />;
}

/** One mark for a row's corrections that have no cell in the table. A flag comes first. */
export function UnseenMark({ marks }: { marks: Mark[] }) {
  const mark = marks.find(({ flagged }) => flagged) ?? marks[0];
  const look = lookOf(mark ?? null, false);
  if (!mark || !look) return null;
  const words = `Open the row for ${cellName(mark)}. ${look.words}`;
  return (
    <span className={classes.unseen} title={words}>
      <MarkIcon kind={mark.flagged ? "flagged" : look.kind} words={words} />
    </span>
  );
}

export function useLook(target: Target | undefined, isStale: boolean) {
  const draft = useDrafts((drafts) => target && drafts[keyOf(target)]);
  return { draft, look: lookOf(target?.correction ?? null, isStale, draft) };
}

function CellButton({
  label,
  keys,
  Icon,
  act,
}: {
  label: string;
  keys: string;
  Icon: LucideIcon;
  act: () => void;
}) {
  function onClick(event: MouseEvent): void {
    event.stopPropagation();
    if (event.detail < 2) act();
  }
  return (
    <ActionIcon
      variant="default"
      size={24}
      tabIndex={-1}
      aria-label={label}
      title={`${label} (${keys})`}
      onClick={onClick}
      onDoubleClick={(event) => event.stopPropagation()}
    >
      <Icon size={13} />
    </ActionIcon>
  );
}

interface CellProps {
  /** None for a cell that cannot be corrected, which may still be stale. */
  target: Target | undefined;
  stale?: boolean;
  /** Offers buttons to the mouse. */
  onEdit?: (target: Target) => void;
  /** One of the other buttons has been pressed. */
  onPress?: () => void;
  children: ReactNode;
}

/** The inside of a table's cell: its mark, its text or what is being saved in its place, and its buttons. */
export function CorrectedCell({ target, stale = false, onEdit, onPress, children }: CellProps) {
  const { draft, look } = useLook(target, stale);
  const mark = target?.correction;
  const press = (cell: Target, kind: "confirm" | "take back") => () => {
    save(cell, { kind });
    onPress?.();
  };
  return (
    <span className={classes.cell} data-kind={look?.kind} title={look?.words}>
      {look && <MarkIcon {...look} />}
      <span className={classes.text}>{draft?.text ?? children}</span>
      {target && onEdit && (
        <span className={classes.buttons}>
          {!draft && (!mark || isFlagged(mark)) && (
            <CellButton label="Confirm as right" keys="Space" Icon={Check} act={press(target, "confirm")} />
          )}
          {!draft && mark && (
            <CellButton label="Take back" keys="Delete" Icon={Undo2} act={press(target, "take back")} />
          )}
          <CellButton label="Correct" keys="Enter" Icon={PenLine} act={() => onEdit(target)} />
        </span>
      )}
    </span>
  );
}

/** A row's state. One that is done, but has stale cells or a flag, says that instead. */
export function RowState({
  status,
  stale,
  corrections,
  mail,
}: {
  status: Status;
  /** What became of its mail, which says more than Done. */
  mail?: Status | null;
  stale: string[];
  corrections: Mark[];
}) {
  const flagged = corrections.find((mark) => mark.flagged);
  if (!["succeeded", "partial"].includes(status) || !(stale.length || flagged))
    return <StatusBadge status={(status === "succeeded" && mail) || status} />;
  const why = stale.length
    ? `A correction has outdated ${stale.join(", ")}`
    : flagged && describeDoubt(flagged);
  return (
    <span className={classes.state} title={why}>
      <StatusBadge status={stale.length ? "stale" : "flagged"} />
    </span>
  );
}
