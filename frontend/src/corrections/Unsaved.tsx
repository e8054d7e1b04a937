import { Alert, Button, Group, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { useRef } from "react";
import { useShallow } from "zustand/react/shallow";
import { formatCount } from "../ui/format";
import { nameOf } from "./requests";
import { type Draft, discard, save, useDrafts } from "./saving";
import { useCorrecting } from "./useCorrecting";

const BUTTON = { size: "compact-sm", variant: "default", flex: "none" };

const LONGEST_QUOTED = 30;

function replacing({ change, text }: Draft): string {
  if (change.kind === "take back") return "Take it back";
  if (!text) return "Replace it";
  return `Replace with “${text.slice(0, LONGEST_QUOTED)}${text.length > LONGEST_QUOTED ? "…" : ""}”`;
}

/**
 * The changes that were refused, oldest first. It never takes the focus: the person may be typing in the next row.
 * `onSettled` is called when a button has dealt with the last.
 */
export function Unsaved({ run, onSettled }: { run: string; onSettled?: () => void }) {
  const refused = useDrafts(
    useShallow((drafts) =>
      Object.values(drafts).filter(({ target, refusal }) => refusal && target.run === run),
    ),
  );
  const words = useRef<HTMLParagraphElement>(null);
  const correcting = useCorrecting({ anchor: () => words.current, onMove: onSettled });
  const [first] = refused;
  if (!first) return correcting.editor;
  const { target, refusal, theirs } = first;
  const isConflict = theirs !== undefined;
  const settle = (drafts: Draft[], how: (draft: Draft) => unknown) => () => {
    drafts.forEach(how);
    if (drafts.length === refused.length) onSettled?.();
  };
  const again = (draft: Draft) =>
    // Their value is not the one that this person confirmed.
    save(
      draft.target,
      draft.change.kind === "confirm" && draft.theirs ? { kind: "confirm own" } : draft.change,
    );
  const others = refused.filter((draft) => draft.theirs === undefined);
  return (
    <Alert color={isConflict ? "yellow" : "red"} radius={0} px="md" py={6} flex="none">
      <Group gap="xs">
        <CircleAlert size={16} />
        <Text ref={words} size="sm" flex="1 1 300px" lineClamp={3}>
          <b>Not saved: {nameOf(target)}.</b> {refusal}
          {refused.length > 1 && ` (${formatCount(refused.length - 1)} more after this.)`}
        </Text>
        {!isConflict && (
          <Button {...BUTTON} onClick={() => correcting.edit(target)}>
            Edit
          </Button>
        )}
        <Button {...BUTTON} maw={280} onClick={settle(isConflict ? [first] : others, again)}>
          {isConflict ? replacing(first) : "Try again"}
        </Button>
        <Button {...BUTTON} onClick={settle([first], (draft) => discard(draft.target))}>
          {isConflict ? "Keep theirs" : "Discard"}
        </Button>
        {refused.length > 1 && (
          <Button {...BUTTON} onClick={settle(refused, (draft) => discard(draft.target))}>
            Discard all
          </Button>
        )}
      </Group>
      {correcting.editor}
    </Alert>
  );
}
