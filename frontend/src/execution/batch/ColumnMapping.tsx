import { NativeSelect, Paper, Table, Text } from "@mantine/core";
import type { FilePreview } from "../../api/files";
import { isObject, valueText } from "../../api/json";
import type { Input } from "./mapping";

interface Props {
  inputs: Input[];
  file: FilePreview;
  columns: Map<string, string>;
  onChange: (columns: Map<string, string>) => void;
}

const NO_COLUMN = "";

export function ColumnMapping({ inputs, file, columns, onChange }: Props) {
  const [first] = file.preview;
  const taken = new Set(columns.values());
  const carried = file.columns.filter((column) => !taken.has(column));
  const choose = (name: string, column: string) => {
    const next = new Map(columns);
    if (column === NO_COLUMN) next.delete(name);
    else next.set(name, column);
    onChange(next);
  };
  if (inputs.length === 0) {
    return (
      <Text size="sm">
        This flow has no inputs, so every row gives the same run. Add inputs on its Start step.
      </Text>
    );
  }
  return (
    <div>
      <Paper withBorder>
        <Table
          aria-label="Inputs and their columns"
          layout="fixed"
          fz="sm"
          horizontalSpacing="sm"
          borderColor="var(--app-border)"
        >
          <Table.Thead c="dimmed" fz="xs">
            <Table.Tr>
              {["Input", "Takes the column", "In the first row"].map((heading) => (
                <Table.Th key={heading} fw={500}>
                  {heading}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {inputs.map(({ name, type, fallback }) => {
              const column = columns.get(name);
              const cell = column !== undefined && isObject(first) ? first[column] : undefined;
              // The column of an input's own name is taken unless another is chosen.
              const none = file.columns.includes(name)
                ? []
                : [{ value: NO_COLUMN, label: fallback ? "None: its default" : "Choose…" }];
              return (
                <Table.Tr key={name}>
                  <Table.Td>
                    <Text size="sm" fw={500} truncate>
                      {name}{" "}
                      <Text span size="xs" c="dimmed" fw={400}>
                        {type}
                      </Text>
                    </Text>
                  </Table.Td>
                  <Table.Td>
                    <NativeSelect
                      aria-label={`Column for ${name}`}
                      size="xs"
                      data={[...none, ...file.columns.map((value) => ({ value, label: value }))]}
                      value={column ?? NO_COLUMN}
                      error={column === undefined && !fallback && "It needs a column"}
                      onChange={({ target }) => choose(name, target.value)}
                    />
                  </Table.Td>
                  <Table.Td>
                    <Text size="sm" c="dimmed" truncate>
                      {column === undefined ? fallback : valueText(cell)}
                    </Text>
                  </Table.Td>
                </Table.Tr>
              );
            })}
          </Table.Tbody>
        </Table>
      </Paper>
      {carried.length > 0 && (
        <Text size="xs" c="dimmed" mt={6} lineClamp={2}>
          Carried along to the results: {carried.join(", ")}
        </Text>
      )}
    </div>
  );
}
