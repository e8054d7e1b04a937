import { Box, Checkbox, UnstyledButton } from "@mantine/core";
import { memo } from "react";
import type { Ask } from "../../api/types";
import { formatPath } from "../../run/view";
import { describeOrigin, glimpse } from "../describing";
import classes from "./QueueList.module.css";

const reveal = (row: HTMLElement | null) => void row?.scrollIntoView({ block: "nearest" });

interface Props {
  ask: Ask;
  current: boolean;
  selected: boolean;
  onToggle: (ask: Ask, range: boolean) => void;
  onShow: (ask: Ask) => void;
}

export const QueueRow = memo(function QueueRow({ ask, current, selected, onToggle, onShow }: Props) {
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
        <span className={classes.glimpse}>{glimpse(ask) || ask.flow_name}</span>
      </UnstyledButton>
    </li>
  );
});
