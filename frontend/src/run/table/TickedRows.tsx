import { Button, Group, Text } from "@mantine/core";
import { Check } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { getTablePage } from "../../api/runs";
import type { OutlineNode, Run } from "../../api/types";
import { useAction } from "../../api/useAction";
import { isFlagged } from "../../corrections/marks";
import { track } from "../../corrections/pending";
import { draftOf, save, useIsSaving } from "../../corrections/saving";
import { MOST_HELD } from "../../execution/heldRows";
import { PAGE_SIZE } from "../../execution/queries";
import { TryRows } from "../../execution/starting/TryRows";
import { AddExamples } from "../../scoring/AddExamples";
import { notifyError } from "../../ui/ErrorNotice";
import { formatCount, formatPlural } from "../../ui/format";
import type { Column } from "./columns";
import { hasAnswer, targetOf } from "./targets";
import type { Ticks } from "./useTicks";

const BUTTON = { size: "compact-sm", variant: "default" };

interface Props {
  run: Run;
  loop: OutlineNode;
  /** Those that are shown and can be corrected. */
  columns: Column[];
  /** Of the table's rows. */
  count: number | undefined;
  ticks: Ticks;
}

/** What can be done with the ticked rows. */
export function TickedRows({ run, loop, columns, count, ticks }: Props) {
  const paths = [...ticks.ticked.values()];
  const indexes = paths.map((path) => path.at(-1) ?? 0);
  const parent = paths[0]?.slice(0, -1);
  const isOnePass = paths.every((path) => `${path.slice(0, -1)}` === `${parent}`);
  const [done, setDone] = useState(0);
  const isSaving = useIsSaving();
  const isWanted = useRef(true);
  useEffect(() => {
    isWanted.current = true;
    return () => {
      isWanted.current = false;
    };
  }, []);

  function finish(): void {
    ticks.clear();
    document.getElementById("item-table")?.focus({ preventScroll: true });
  }

  /** Gives whether it reached the end. It stops at a refusal, and when the ticks are cleared. */
  async function confirmAll(): Promise<boolean> {
    const also = columns.map(({ key }) => key).slice(0, 100);
    for (let start = 0; start < paths.length; start += PAGE_SIZE) {
      const items = paths.slice(start, start + PAGE_SIZE).map(String);
      const { results } = await getTablePage(run.id, { loop: loop.id, items, also, limit: PAGE_SIZE });
      for (const [index, row] of results.entries()) {
        if (!isWanted.current) return false;
        setDone(start + index);
        const targets = columns
          .flatMap((column) =>
            column.node && hasAnswer(row, column.node.id)
              ? targetOf(run.id, loop.id, row, column.node.id, column)
              : [],
          )
          .filter((target) => !draftOf(target) && (!target.correction || isFlagged(target.correction)));
        await Promise.all(targets.map((target) => save(target, { kind: "confirm" })));
        if (targets.some((target) => draftOf(target)?.refusal)) return false;
      }
    }
    return true;
  }
  const confirm = useAction({
    mutationFn() {
      const confirming = confirmAll();
      // Stopping it is no refusal.
      track(confirming.then(() => true));
      return confirming;
    },
    onSuccess: (isDone) => isDone && finish(),
    onError: notifyError,
  });

  return (
    <Group gap="4px 8px" flex={1} role="group" aria-label="Ticked rows">
      <Text size="sm" fw={600} role="status">
        {confirm.isPending
          ? `Confirming ${formatCount(done + 1)} of ${formatCount(paths.length)}…`
          : `${formatPlural(paths.length, "row")} ticked`}
      </Text>
      {columns.length > 0 && (
        <Button
          {...BUTTON}
          leftSection={<Check size={13} />}
          disabled={confirm.isPending}
          title={`Confirm ${columns.map(({ name }) => name).join(", ")} as right. Corrections stay`}
          onClick={() => confirm.mutate()}
        >
          Confirm
        </Button>
      )}
      {columns.some(({ node }) => node?.kind === "llm") && isOnePass && (
        <fieldset disabled={isSaving} style={{ display: "contents" }}>
          <AddExamples run={run} loop={loop.id} indexes={indexes} parent={parent} onDone={finish} />
        </fieldset>
      )}
      {!loop.parent && loop.mode === "linked" && !run.batch && !run.parent && (
        <TryRows run={run} loop={loop.id} indexes={indexes} />
      )}
      <Group gap={4} ml="auto">
        {!confirm.isPending && count !== undefined && count > paths.length && count <= MOST_HELD && (
          <Button {...BUTTON} variant="subtle" color="gray" onClick={() => ticks.setRange(0, count - 1)}>
            Tick all {formatCount(count)}
          </Button>
        )}
        <Button {...BUTTON} variant="subtle" color="gray" onClick={finish}>
          {confirm.isPending ? "Stop" : "Untick"}
        </Button>
      </Group>
    </Group>
  );
}
