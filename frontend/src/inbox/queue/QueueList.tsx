import { Button, Checkbox, Group, Text } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import type { Ask } from "../../api/types";
import { formatCount } from "../../ui/format";
import { Pager } from "../../ui/Pager";
import { PAGE_SIZE } from "../queries";
import classes from "./QueueList.module.css";
import { QueueRow } from "./QueueRow";
import type { Queue } from "./useQueue";
import type { Selection } from "./useSelection";

interface Props {
  queue: Queue;
  selection: Selection;
  onShow: (ask: Ask) => void;
  onAnswerTogether: () => void;
}

export function QueueList({ queue, selection, onShow, onAnswerTogether }: Props) {
  const { selected, wholePage } = selection;
  const toggle = useCallbackRef(selection.toggle);
  const show = useCallbackRef(onShow);
  return (
    <>
      <Group className={classes.head} gap="xs" wrap="nowrap">
        <Checkbox
          size="xs"
          aria-label="Select all on this page"
          checked={wholePage}
          indeterminate={selected.length > 0 && !wholePage}
          onChange={selection.togglePage}
        />
        <Text size="sm" c="dimmed" mr="auto" role="status" truncate>
          {selected.length > 0 ? `${formatCount(selected.length)} selected` : "Oldest first"}
        </Text>
        {selected.length > 0 && (
          <>
            <Button
              size="compact-sm"
              variant="subtle"
              color="gray"
              onClick={() => selection.remove(selected)}
            >
              Clear
            </Button>
            <Button size="compact-sm" onClick={onAnswerTogether}>
              Answer together
            </Button>
          </>
        )}
      </Group>
      <ul className={classes.list} aria-label="Open questions">
        {queue.asks.map((ask) => (
          <QueueRow
            key={ask.id}
            ask={ask}
            current={ask.id === queue.shown?.id}
            selected={selection.has(ask)}
            onToggle={toggle}
            onShow={show}
          />
        ))}
      </ul>
      <Pager count={queue.count ?? 0} size={PAGE_SIZE} offset={queue.offset} onChange={queue.turnTo} />
    </>
  );
}
