import { Text, Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { ActionDialog } from "../../ui/ActionDialog";
import { cellFault, cellsOf, itemOf } from "./cells";

interface Props {
  title: string;
  item: unknown;
  onSave: (item: unknown) => Promise<unknown>;
  onClose: () => void;
}

export default function EditItemDialog({ title, item, onSave, onClose }: Props) {
  const [cells, setCells] = useState(() => cellsOf(item));
  const save = useMutation({ mutationFn: () => onSave(itemOf(cells)) });
  return (
    <ActionDialog
      title={title}
      confirm="Save for the retry"
      disabled={cells.some(cellFault)}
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
          error={cellFault(cell)}
          onChange={({ target }) =>
            setCells(cells.map((each) => (each === cell ? { ...cell, text: target.value } : each)))
          }
        />
      ))}
    </ActionDialog>
  );
}
