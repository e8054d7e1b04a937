import { ActionIcon, Button, Tooltip } from "@mantine/core";
import { ChevronLeft, ChevronRight, Route, RouteOff } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import type { TrailItem } from "../../api/trails";
import type { Run } from "../../api/types";
import { formatCount } from "../../ui/format";
import { StatusBadge } from "../../ui/StatusBadge";
import classes from "./control.module.css";

type StepperProps = { noun: string; index: number; total: number; onChoose: (index: number) => void };

function Stepper({ noun, index, total, onChoose }: StepperProps) {
  const [typed, setTyped] = useState<string>();
  const text = typed ?? String(index + 1);

  function go(wanted: number): void {
    const within = Math.max(0, Math.min(wanted, total - 1));
    setTyped(undefined);
    if (within !== index) onChoose(within);
  }

  const settle = () => (typed ? go(Number(typed) - 1) : setTyped(undefined));

  function onKeyDown(event: KeyboardEvent): void {
    const act = { Enter: settle, ArrowUp: () => go(index + 1), ArrowDown: () => go(index - 1) }[event.key];
    if (act) event.preventDefault();
    act?.();
  }

  // Not disabled at either end, since that would take the keyboard's focus away.
  const turn = (label: string, Icon: typeof ChevronLeft, to: number, canGo: boolean) => (
    <ActionIcon
      variant="subtle"
      color="gray"
      size={26}
      aria-label={`${label} ${noun.toLowerCase()} on the canvas`}
      aria-disabled={!canGo}
      className={classes.turn}
      onClick={() => canGo && go(to)}
    >
      <Icon size={15} />
    </ActionIcon>
  );

  return (
    <span className={classes.stepper}>
      {turn("Previous", ChevronLeft, index - 1, index > 0)}
      {noun}
      <input
        aria-label={`${noun} number`}
        inputMode="numeric"
        value={text}
        style={{ width: `calc(${Math.max(text.length, 1)}ch + 12px)` }}
        onChange={(event) => setTyped(event.target.value.replace(/\D/g, "").slice(0, 7))}
        onFocus={(event) => event.target.select()}
        onBlur={settle}
        onKeyDown={onKeyDown}
      />
      {index < total && <span className={classes.dimmed}>of {formatCount(total)}</span>}
      {turn("Next", ChevronRight, index + 1, index < total - 1)}
    </span>
  );
}

interface Props {
  run: Run;
  item: number[] | undefined;
  /** The item's place in each loop that it has reached. */
  places: TrailItem[];
  onChoose: (item: number[] | undefined) => void;
}

/** Chooses the item whose way the canvas shows, with a stepper for each depth of loop. */
export function ItemPicker({ run, item, places, onChoose }: Props) {
  const outermost = run.outline.flatMap(({ id, parent }) => (parent === null && run.loops[id]?.total) || []);
  if (!item)
    return (
      outermost.length > 0 && (
        <Button
          size="compact-sm"
          variant="subtle"
          leftSection={<Route size={14} />}
          onClick={() => onChoose(run.focus?.item.length ? run.focus.item : [0])}
        >
          Follow an item
        </Button>
      )
    );

  const totals = [Math.max(0, ...outermost)];
  for (const { iteration, total } of places)
    totals[iteration.length - 1] = Math.max(total, totals[iteration.length - 1] ?? 0);
  const path = totals.map((_, depth) => item[depth] ?? 0);
  const innermost = places.find(({ iteration }) => iteration.length === path.length);
  return (
    <>
      {run.focus ? (
        <span className={classes.stepper}>Item {path.map((index) => formatCount(index + 1)).join(".")}</span>
      ) : (
        totals.map((total, depth) => (
          <Stepper
            // biome-ignore lint/suspicious/noArrayIndexKey: a stepper is known by its depth
            key={depth}
            noun={depth ? "Inner item" : "Item"}
            index={path[depth] ?? 0}
            total={total}
            onChoose={(index) => onChoose([...path.slice(0, depth), index])}
          />
        ))
      )}
      {innermost && <StatusBadge status={innermost.status} />}
      {innermost?.value && (
        <span className={classes.item} title={innermost.value}>
          {innermost.value}
        </span>
      )}
      <Tooltip label="Stop following this item">
        <ActionIcon
          variant="subtle"
          color="gray"
          size={26}
          aria-label="Stop following this item"
          onClick={() => onChoose(undefined)}
        >
          <RouteOff size={14} />
        </ActionIcon>
      </Tooltip>
    </>
  );
}
