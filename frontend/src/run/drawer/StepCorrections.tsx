import { Button, Group, Menu, Paper, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Check, ChevronDown, PenLine } from "lucide-react";
import { useRef } from "react";
import { getTablePage } from "../../api/runs";
import type { Iteration, OutlineNode, Run } from "../../api/types";
import {
  cellName,
  describeAuthor,
  describeDoubt,
  isFlagged,
  lookOf,
  MarkIcon,
  STALE,
} from "../../corrections/marks";
import type { Mark, Target } from "../../corrections/requests";
import { save } from "../../corrections/saving";
import { useCorrecting } from "../../corrections/useCorrecting";
import { partKey } from "../../execution/queries";
import { Value } from "../../values/Value";
import { hasAnswer, targetOf } from "../table/targets";

const BUTTON = { size: "compact-sm", variant: "default" };

interface CorrectionProps {
  target: Target;
  mark: Mark;
  canEdit: boolean;
  onEdit?: () => void;
}

function Correction({ target, mark, canEdit, onEdit }: CorrectionProps) {
  const look = lookOf(mark, false);
  const doubt = describeDoubt(mark);
  const name = mark.applies ? target.field : target.label;
  const [label, other] = mark.applies
    ? ["The step's own answer", mark.original]
    : ["The correction", mark.value];
  return (
    <Paper p={8} bg="var(--app-sunken)" role="group" aria-label={`Correction of ${target.label}`}>
      <Stack gap={4}>
        <Group gap={6} wrap="nowrap" align="baseline">
          {look && <MarkIcon {...look} words={look.kind} />}
          <Text size="sm" title={new Date(mark.corrected_at).toLocaleString()}>
            {name !== null && <b>{name}: </b>}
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
        {canEdit && (
          <Group gap={6}>
            {onEdit && (
              <Button {...BUTTON} onClick={onEdit}>
                Edit
              </Button>
            )}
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

/** It goes by the correction alone, since the table may have no column for it. */
function targetFor(run: Run, { loop, iteration }: Iteration, correction: Mark): Target {
  const { node, field } = correction;
  return { run: run.id, loop, path: iteration, node, field, label: cellName(correction), correction };
}

/** The item's corrections that its steps' answers do not show. */
export function UnappliedCorrections({ run, item }: { run: Run; item: Iteration }) {
  return item.corrections
    .filter(({ applies }) => !applies)
    .map((mark) => (
      <Correction key={mark.id} target={targetFor(run, item, mark)} mark={mark} canEdit={run.can_edit} />
    ));
}

/** A step's corrections in one item, and the buttons that make more. It reaches hidden columns and lists too. */
export function StepCorrections({ run, item, node }: { run: Run; item: Iteration; node: OutlineNode }) {
  const asked = { loop: item.loop, iteration: item.iteration.join(), asRow: true };
  const { data: page } = useQuery({
    queryKey: [...partKey(run.id, "rows"), asked],
    queryFn: () => getTablePage(run.id, { loop: asked.loop, items: [asked.iteration], limit: 1 }),
    enabled: item.steps.length > 0 && run.can_edit,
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
      ? targets.filter(
          ({ field, correction }) => !correction?.applies && (field !== null || targets.length === 1),
        )
      : [];
  const unreviewed = open.filter(({ correction }) => !correction);
  const applied = item.corrections.filter((mark) => mark.node === node.id && mark.applies);
  const isStale = item.stale.includes(node.id);
  if (!isStale && !open.length && !applied.length) return null;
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
      {applied.map((mark) => {
        const target = targetFor(run, item, mark);
        return (
          <Correction
            key={mark.id}
            target={target}
            mark={mark}
            canEdit={run.can_edit}
            onEdit={() => edit(target)}
          />
        );
      })}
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
            disabled={!unreviewed.length}
            onClick={() => {
              for (const target of unreviewed) save(target, { kind: "confirm" });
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
