import { Group, Kbd } from "@mantine/core";
import type { Ask } from "../api/types";
import classes from "./Inbox.module.css";

export function KeyHints({ ask }: { ask: Ask }) {
  const answering =
    ask.options.length > 0
      ? [
          [`1–${Math.min(9, ask.options.length)}`, "answer"],
          ["U", "undo"],
        ]
      : [
          ["Ctrl+Enter", "send"],
          ["Ctrl+Z", "undo"],
          ["Esc", "leave the field, then:"],
        ];
  const hints = [
    ...answering,
    ["↑ ↓", "move"],
    ["X", "select"],
    ["A", "select all"],
    ["T", "answer together"],
  ];
  return (
    <Group className={classes.hints} gap="2px 16px" fz="xs" c="dimmed">
      {hints.map(([key, meaning]) => (
        <span key={key}>
          <Kbd size="xs">{key}</Kbd> {meaning}
        </span>
      ))}
    </Group>
  );
}
