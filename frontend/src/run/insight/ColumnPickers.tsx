import { Group, NativeSelect } from "@mantine/core";
import type { ComponentProps } from "react";
import { useView } from "../useView";
import type { ColumnChoice } from "./api";

export function Picker({ label, ...select }: { label: string } & ComponentProps<typeof NativeSelect>) {
  return (
    <Group component="label" gap={8} fz="sm" c="dimmed" wrap="nowrap">
      {label}
      <NativeSelect aria-label={label} size="xs" maw={260} {...select} />
    </Group>
  );
}

/** Which result to look at, and which input column holds the answer that it should have given. */
export function ColumnPickers({ choice }: { choice: ColumnChoice }) {
  const [view, setView] = useView();
  const among = (inputs: boolean) =>
    choice.columns
      .filter(({ node }) => (node === null) === inputs)
      .map(({ key, name }) => ({ value: key, label: name }));
  const inputs = among(true);
  return (
    <>
      <Picker
        label="Result"
        data={among(false)}
        value={view.column ?? choice.column}
        onChange={({ target }) => setView({ ...view, column: target.value, page: undefined })}
      />
      {inputs.length > 0 && (
        <Picker
          label="Expected answer"
          data={[{ value: "", label: "None" }, ...inputs]}
          value={view.expected ?? ""}
          onChange={({ target }) =>
            setView({ ...view, expected: target.value || undefined, show: undefined, page: undefined })
          }
        />
      )}
    </>
  );
}
