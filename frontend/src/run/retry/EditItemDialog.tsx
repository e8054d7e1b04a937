import { Text, Textarea } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "../../api/types";
import { useAction } from "../../api/useAction";
import { ActionDialog } from "../../ui/ActionDialog";

type Cell = Schemas["Cell"];

interface Props {
  title: string;
  cells: Cell[];
  /** Gets only the cells that were changed, as text. */
  onSave: (changed: Schemas["TypedCell"][]) => Promise<unknown>;
  onClose: () => void;
}

function faultOf({ text, is_text }: Cell): string | undefined {
  try {
    if (!is_text) JSON.parse(text);
  } catch {
    return 'Write this as JSON, such as 12, true, "text" or ["a", "b"].';
  }
}

export default function EditItemDialog({ title, cells: given, onSave, onClose }: Props) {
  const [before] = useState(given);
  const [cells, setCells] = useState(given);
  const changed = cells.filter(({ text }, place) => text !== before[place]?.text);
  const save = useAction({ mutationFn: () => onSave(changed.map(({ name, text }) => ({ name, text }))) });
  return (
    <ActionDialog
      title={title}
      confirm="Save for the retry"
      disabled={cells.some(faultOf)}
      mutation={save}
      onClose={onClose}
    >
      <Text size="sm" c="dimmed">
        Retries of this run take the item as you write it here. This run and your file stay as they are.
      </Text>
      {cells.map((cell, place) => (
        <Textarea
          key={cell.name}
          data-autofocus={place === 0 || undefined}
          label={cell.name ?? "Item"}
          autosize
          maxRows={8}
          value={cell.text}
          error={faultOf(cell)}
          onChange={({ target }) =>
            setCells(cells.map((each) => (each === cell ? { ...cell, text: target.value } : each)))
          }
        />
      ))}
    </ActionDialog>
  );
}
