import { Group, Text, Title } from "@mantine/core";
import { type ReactNode, useId } from "react";
import type { ColumnChoice } from "../../api/reports";
import type { OutlineNode, Run } from "../../api/types";
import { Picker } from "../../ui/Picker";
import { begunLoops } from "../outline";
import { useView } from "../useView";
import classes from "./insight.module.css";

export function Card({ title, about, children }: { title: string; about?: string; children: ReactNode }) {
  const id = useId();
  return (
    <section className={classes.card} aria-labelledby={id}>
      <Group justify="space-between" align="baseline" gap="xs">
        <Title order={2} id={id} fz="md" style={{ overflowWrap: "anywhere" }}>
          {title}
        </Title>
        <Text size="xs" c="dimmed">
          {about}
        </Text>
      </Group>
      {children}
    </section>
  );
}

/** Another loop has other columns, so choosing one keeps only the tab and the other run. */
export function LoopPicker({ run, loop }: { run: Run; loop: OutlineNode }) {
  const [{ tab, against }, setView] = useView();
  const loops = begunLoops(run);
  if (loops.length < 2) return null;
  return (
    <Picker
      label="Loop"
      data={loops.map(({ id, title, parent }) => ({ value: id, label: parent ? `↳ ${title}` : title }))}
      value={loop.id}
      onChange={({ target }) => setView({ tab, against, loop: target.value })}
    />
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
