import { Button, Group, Menu, Paper, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Check, ChevronDown, PenLine } from "lucide-react";
import { useRef } from "react";
import { getTablePage } from "../../api/runs";
import type { Iteration, OutlineNode, Run } from "../../api/types";
import { describeAuthor, describeDoubt, isFlagged, lookOf, MarkIcon, STALE } from "../../corrections/marks";
import { getCell, type Mark, type Target } from "../../corrections/requests";
import { save } from "../../corrections/saving";
import { useCorrecting } from "../../corrections/useCorrecting";
import { partKey } from "../../execution/queries";
import { Value } from "../../values/Value";
import { hasAnswer, targetOf } from "../table/targets";

const BUTTON = { size: "compact-sm", variant: "default" };

interface CorrectionProps {
  target: Target;
  mark: Mark;
  /** None for a viewer. */
  onEdit: (() => void) | undefined;
}

function Correction({ target, mark, onEdit }: CorrectionProps) {
  // The mark has only the start of each value.
  const { data: cell } = useQuery({
    queryKey: ["run", target.run, "cell", { ...target, correction: mark.revision }],
    queryFn: () => getCell(target),
    gcTime: 0,
  });
  const look = lookOf(mark, false);
  const doubt = describeDoubt(mark);
  const [label, other] = mark.applies
    ? ["The step's own answer", cell ? cell.own : mark.original]
    : ["The correction", cell?.correction?.value ?? mark.value];
  return (
    <Paper p={8} bg="var(--app-sunken)" role="group" aria-label={`Correction of ${target.label}`}>
      <Stack gap={4}>
        <Group gap={6} wrap="nowrap" align="baseline">
          {look && <MarkIcon {...look} words={look.kind} />}
          <Text size="sm" title={new Date(mark.corrected_at).toLocaleString()}>
            {target.field !== null && <b>{target.field}: </b>}
            {describeAuthor(mark)}
          </Text>
        </Group>
        {doubt && (
          <Text size="sm" c="var(--mantine-color-yellow-light-color)">
            {doubt}
          </Text>
        )}
        {!(mark.applies && mark.confirms) && (
          <div>
            <Text size="xs" c="dimmed">
              {label}
            </Text>
            <Value value={other} />
          </div>
        )}
        {onEdit && (
          <Group gap={6}>
            <Button {...BUTTON} onClick={onEdit}>
              Edit
            </Button>
            {isFlagged(mark) && (
              <Button {...BUTTON} onClick={() => save(target, { kind: "confirm" })}>
                Confirm again
              </Button>
            )}
            <Button {...BUTTON} onClick={() => save(target, { kind: "take back" })}>
              Take back
            </Button>
          </Group>
        )}
      </Stack>
    </Paper>
  );
}

/** A step's corrections in one item, and the buttons that make more. It reaches hidden columns and lists too. */
export function StepCorrections({ run, item, node }: { run: Run; item: Iteration; node: OutlineNode }) {
  const asked = { loop: item.loop, iteration: item.iteration.join(), asRow: true };
  const { data: page } = useQuery({
    queryKey: [...partKey(run.id, "rows"), asked],
    queryFn: () => getTablePage(run.id, { loop: asked.loop, items: [asked.iteration], limit: 1 }),
    enabled: item.steps.length > 0 && (run.can_edit || item.corrections.length > 0),
    gcTime: 0,
  });
  const frame = useRef<HTMLDivElement>(null);
  const correcting = useCorrecting({ anchor: () => frame.current });
  const row = page?.results[0];
  const targets = row
    ? page.columns
        .filter((column) => column.node === node.id && column.correctable)
        .map((column) => targetOf(run.id, item.loop, row, node.id, column))
    : [];
  // The column that stands in for a step until its fields are known has no cell of its own.
  const open =
    run.can_edit && row && hasAnswer(row, node.id)
      ? targets.filter(({ field, correction }) => !correction && (field !== null || targets.length === 1))
      : [];
  const isStale = item.stale.includes(node.id);
  if (!isStale && !open.length && !targets.some(({ correction }) => correction)) return null;
  function edit(target: Target): void {
    frame.current?.focus({ preventScroll: true });
    correcting.edit(target);
  }
  const [only] = targets.length === 1 ? open : [];
  return (
    <Stack ref={frame} gap={6} tabIndex={-1} style={{ outline: "none" }}>
      {isStale && (
        <Text size="sm" c="var(--mantine-color-yellow-light-color)">
          {STALE}
        </Text>
      )}
      {targets.map(
        (target) =>
          target.correction && (
            <Correction
              key={target.field}
              target={target}
              mark={target.correction}
              onEdit={run.can_edit ? () => edit(target) : undefined}
            />
          ),
      )}
      {open.length > 0 && (
        <Group gap={6}>
          {only ? (
            <Button {...BUTTON} leftSection={<PenLine size={13} />} onClick={() => edit(only)}>
              Correct
            </Button>
          ) : (
            <Menu position="bottom-start" returnFocus={false}>
              <Menu.Target>
                <Button
                  {...BUTTON}
                  leftSection={<PenLine size={13} />}
                  rightSection={<ChevronDown size={13} />}
                >
                  Correct
                </Button>
              </Menu.Target>
              <Menu.Dropdown mah={300} style={{ overflowY: "auto" }}>
                {open.map((target) => (
                  <Menu.Item key={target.field} onClick={() => edit(target)}>
                    {target.field}
                  </Menu.Item>
                ))}
              </Menu.Dropdown>
            </Menu>
          )}
          <Button
            {...BUTTON}
            leftSection={<Check size={13} />}
            onClick={() => {
              for (const target of open) save(target, { kind: "confirm" });
            }}
          >
            Confirm
          </Button>
        </Group>
      )}
      {correcting.editor}
    </Stack>
  );
}
