import { Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Panel } from "@xyflow/react";
import { Route, RouteOff } from "lucide-react";
import type { ReactNode } from "react";
import type { TrailItem } from "../../api/reports";
import type { Run } from "../../api/types";
import { mapQuery } from "../../execution/queries";
import { isAtProvider, shownStatus } from "../../execution/waits";
import { formatCount } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { StatusBadge, statusOf } from "../../ui/StatusBadge";
import { ItemStepper } from "../ItemStepper";
import classes from "./control.module.css";

export function ControlBar({ children }: { children: ReactNode }) {
  return (
    <Panel position="top-left" className={classes.panel}>
      <section aria-label="Run on the canvas" className={`${classes.bar} nokey`}>
        {children}
      </section>
    </Panel>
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
  const sampled = run.outline.find(({ id }) => run.loops[id]?.sampled)?.id;
  const stops = useQuery({ ...mapQuery(run.id, { loop: sampled ?? "" }, 1), enabled: !!sampled }).data
    ?.indexes;
  if (!item)
    return (
      outermost.length > 0 && (
        <Button
          size="compact-sm"
          variant="subtle"
          leftSection={<Route size={14} />}
          onClick={() => onChoose(run.focus?.item.length ? run.focus.item : [stops?.[0] ?? 0])}
        >
          Follow an item
        </Button>
      )
    );

  const totals = [Math.max(0, ...outermost, sampled ? (run.loops[sampled]?.source_total ?? 0) : 0)];
  for (const { iteration, total } of places)
    totals[iteration.length - 1] = Math.max(total, totals[iteration.length - 1] ?? 0);
  const path = totals.map((_, depth) => item[depth] ?? 0);
  const innermost = places.find(({ iteration }) => iteration.length === path.length);
  return (
    <>
      {run.focus && !run.focus.on_sample ? (
        <span>Item {path.map((index) => formatCount(index + 1)).join(".")}</span>
      ) : (
        totals.map((total, depth) => (
          <ItemStepper
            // biome-ignore lint/suspicious/noArrayIndexKey: a stepper is known by its depth
            key={depth}
            noun={depth ? "inner item" : "item"}
            where="on the canvas"
            index={path[depth] ?? 0}
            total={total}
            stops={depth ? undefined : stops}
            onChoose={(index) => onChoose([...path.slice(0, depth), index])}
          />
        ))
      )}
      {innermost && (
        <StatusBadge status={shownStatus(statusOf(innermost), isAtProvider(run, innermost.loop))} />
      )}
      {innermost?.value && (
        <span className={classes.item} title={innermost.value}>
          {innermost.value}
        </span>
      )}
      <IconButton
        label="Stop following this item"
        Icon={RouteOff}
        size={26}
        onClick={() => onChoose(undefined)}
      />
    </>
  );
}
