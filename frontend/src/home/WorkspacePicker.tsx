import { NativeSelect } from "@mantine/core";
import { useWorkspace } from "./useWorkspace";

export function WorkspacePicker() {
  const { id, choices, choose } = useWorkspace();
  if (choices.length < 2) return null;
  return (
    <NativeSelect
      aria-label="Workspace"
      size="xs"
      maw={200}
      data={choices.map((choice) => ({ value: String(choice.id), label: choice.name }))}
      value={id}
      onChange={({ target }) => choose(Number(target.value))}
    />
  );
}
