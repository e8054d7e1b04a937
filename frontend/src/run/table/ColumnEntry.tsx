import { Checkbox, Text } from "@mantine/core";
import { Pencil } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useId, useState } from "react";
import type { Arranged } from "./arrangement";
import classes from "./ColumnList.module.css";

const LONGEST_NAME = 200;

export type Entry = Pick<Arranged, "key" | "name" | "usualName" | "isShown" | "inLine" | "intermediate">;

interface Props {
  entry: Entry;
  isDragged?: boolean;
  onShow: (isShown: boolean) => void;
  /** Gives the reason if the name is refused. An empty one brings back the usual name. */
  onRename: ((name: string) => string | undefined) | undefined;
  /** The handle that moves it. */
  children?: ReactNode;
}

/** One line of the Columns menu. */
export function ColumnEntry({ entry, isDragged, onShow, onRename, children }: Props) {
  const { name, usualName, isShown, inLine, intermediate } = entry;
  const [typed, setTyped] = useState<string>();
  const [refusal, setRefusal] = useState<string>();
  const refusalId = useId();

  function commit(): void {
    if (typed === undefined) return;
    const refused = typed.trim() === name ? undefined : onRename?.(typed.trim());
    setRefusal(refused);
    if (!refused) setTyped(undefined);
  }

  // A click outside closes the menu, which may be gone before its field hears that it lost the focus.
  const commitLatest = useEffectEvent(commit);
  useEffect(() => () => commitLatest(), []);

  function type(text: string | undefined): void {
    setTyped(text);
    setRefusal(undefined);
  }

  return (
    <li className={classes.entry} data-dragged={isDragged || undefined} data-hidden={!isShown || undefined}>
      {children ?? <span />}
      <Checkbox
        size="xs"
        aria-label={`Show ${usualName}`}
        checked={isShown}
        disabled={inLine === "whole"}
        onChange={({ target }) => onShow(target.checked)}
      />
      {onRename ? (
        <label className={classes.name}>
          <input
            aria-label={`Name of ${usualName}`}
            aria-invalid={refusal !== undefined}
            aria-describedby={refusal && refusalId}
            placeholder={usualName}
            maxLength={LONGEST_NAME}
            spellCheck={false}
            value={typed ?? name}
            onChange={({ target }) => type(target.value)}
            onBlur={commit}
            onKeyDown={(event) => {
              if (event.key === "Enter") commit();
              if (event.key === "Escape") type(undefined);
            }}
          />
          <Pencil size={12} aria-hidden />
        </label>
      ) : (
        <span className={classes.fixed}>{name}</span>
      )}
      <Text size="xs" c="dimmed" truncate maw={130}>
        {name !== usualName ? usualName : intermediate && "intermediate"}
      </Text>
      {refusal && (
        <Text id={refusalId} role="alert" size="xs" className={classes.refusal}>
          {refusal}
        </Text>
      )}
    </li>
  );
}
