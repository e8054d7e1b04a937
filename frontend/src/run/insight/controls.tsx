import { Button, Group, Text, Title } from "@mantine/core";
import { type ReactNode, useId } from "react";
import type { ColumnChoice } from "../../api/reports";
import type { OutlineNode, Run } from "../../api/types";
import { useChooseScoring } from "../../scoring/useScoring";
import { Picker } from "../../ui/Picker";
import { begunLoops } from "../outline";
import { useView } from "../useView";
import classes from "./insight.module.css";

/** As the API names it. */
const NO_COLUMN = "none";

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

interface ChoiceProps {
  run: Run;
  loop: OutlineNode;
  choice: ColumnChoice;
}

/** Scores the result that is shown against a column, or against none. An editor's choice becomes the flow's. */
export function useScoreAgainst({ run, loop, choice }: ChoiceProps) {
  const [view, setView] = useView();
  const choose = useChooseScoring(run.flow, run.id, loop.id);
  return (expected: string | null) => {
    const column = view.column ?? choice.column;
    setView({ ...view, column, expected: expected ?? NO_COLUMN, show: undefined, page: undefined });
    if (run.can_edit) choose({ result: column, expected });
  };
}

/** Which result to look at, and which input column holds the answer that it should have given. */
export function ColumnPickers(props: ChoiceProps) {
  const { run, choice } = props;
  const [view, setView] = useView();
  const scoreAgainst = useScoreAgainst(props);
  const among = (inputs: boolean) =>
    choice.columns
      .filter(({ node }) => (node === null) === inputs)
      .map(({ key, name }) => ({ value: key, label: name }));
  const inputs = among(true);
  return (
    <>
      {/* Looking at another result's values changes nothing for the flow. */}
      <Picker
        label="Result"
        data={among(false)}
        value={view.column ?? choice.column}
        onChange={({ target }) =>
          setView({ ...view, column: target.value, expected: undefined, show: undefined, page: undefined })
        }
      />
      {inputs.length > 0 && (
        <Picker
          label="Expected answer"
          data={[{ value: NO_COLUMN, label: "None" }, ...inputs]}
          value={view.expected ?? choice.expected ?? NO_COLUMN}
          onChange={({ target }) => scoreAgainst(target.value === NO_COLUMN ? null : target.value)}
        />
      )}
      {run.can_edit && !choice.is_flows && (
        <Button size="compact-xs" variant="subtle" onClick={() => scoreAgainst(choice.expected)}>
          Score the flow by this
        </Button>
      )}
    </>
  );
}
