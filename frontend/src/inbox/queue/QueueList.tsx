import { Box, Button, Checkbox, Group, Text, UnstyledButton } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import { memo } from "react";
import type { Ask } from "../../api/types";
import { PAGE_SIZE } from "../../asks/queries";
import { formatPath } from "../../execution/view";
import { formatCount } from "../../ui/format";
import { Pager } from "../../ui/Pager";
import { describeOrigin, itemPreview } from "../Origin";
import classes from "./QueueList.module.css";
import type { Queue, Selection } from "./useQueue";

const reveal = (row: HTMLElement | null) => void row?.scrollIntoView({ block: "nearest" });

interface QueueRowProps {
  ask: Ask;
  current: boolean;
  selected: boolean;
  onToggle: (ask: Ask, range: boolean) => void;
  onShow: (ask: Ask) => void;
}

const QueueRow = memo(function QueueRow({ ask, current, selected, onToggle, onShow }: QueueRowProps) {
  // Tab stops in one row only; the arrow keys reach the others.
  const tabIndex = current ? 0 : -1;
  return (
    <li ref={current ? reveal : undefined} className={classes.row} aria-current={current}>
      <Box component="label" className={classes.tick}>
        <Checkbox
          size="xs"
          tabIndex={tabIndex}
          aria-label={`Select ${describeOrigin(ask)}`}
          checked={selected}
          onChange={({ nativeEvent }) => onToggle(ask, (nativeEvent as MouseEvent).shiftKey)}
        />
      </Box>
      <UnstyledButton className={classes.summary} tabIndex={tabIndex} onClick={() => onShow(ask)}>
        <span className={classes.question}>{ask.question}</span>
        <span className={classes.number}>{formatPath(ask.iteration)}</span>
        <span className={classes.itemPreview}>
          {ask.in_trial && <b>Trial · </b>}
          {itemPreview(ask) || ask.flow_name}
        </span>
      </UnstyledButton>
    </li>
  );
});

interface QueueListProps {
  queue: Queue;
  selection: Selection;
  onShow: (ask: Ask) => void;
  onAnswerTogether: () => void;
}

export function QueueList({ queue, selection, onShow, onAnswerTogether }: QueueListProps) {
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
