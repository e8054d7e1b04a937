import {
  ActionIcon,
  Anchor,
  Button,
  Group,
  Text,
  Textarea,
  type TextareaProps,
  TextInput,
  type TextInputProps,
} from "@mantine/core";
import { ChevronRight, Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import classes from "./forms.module.css";
import { type TypedText, useTypedText } from "./typedText";

type SettingProps = { title: string; description?: string; aside?: ReactNode; children: ReactNode };

/** The frame of one setting. Its inputs name themselves, since there may be several. */
export function Setting({ title, description, aside, children }: SettingProps) {
  return (
    <div className={classes.setting}>
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm" fw={600}>
          {title}
        </Text>
        {aside}
      </Group>
      {children}
      {description && (
        <Text size="xs" c="dimmed">
          {description}
        </Text>
      )}
    </div>
  );
}

export function Fold({
  title,
  startsOpen,
  isInline,
  children,
}: {
  title: string;
  startsOpen?: boolean;
  /** Belongs to the setting above it, instead of beginning a section. */
  isInline?: boolean;
  children: ReactNode;
}) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details
      className={classes.fold}
      data-inline={isInline || undefined}
      open={isOpen}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary className="mantine-focus-auto">
        <ChevronRight size={15} />
        {title}
      </summary>
      {isOpen && <div className={classes.form}>{children}</div>}
    </details>
  );
}

export function TextButton({ onClick, children }: { onClick: () => void; children: ReactNode }) {
  return (
    <Anchor component="button" type="button" size="xs" className={classes.editing} onClick={onClick}>
      {children}
    </Anchor>
  );
}

export function AddButton({ onClick, children }: { onClick: () => void; children: string }) {
  return (
    <Button
      variant="subtle"
      size="compact-sm"
      className={`${classes.add} ${classes.editing}`}
      leftSection={<Plus size={14} />}
      onClick={onClick}
    >
      {children}
    </Button>
  );
}

export function RemoveButton({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <ActionIcon
      variant="subtle"
      color="gray"
      mt={4}
      className={classes.editing}
      aria-label={label}
      onClick={onClick}
    >
      <X size={15} />
    </ActionIcon>
  );
}

export function TypedInput<T>({
  place,
  text,
  read,
  onValue,
  onLeave,
  ...input
}: TypedText<T> & TextInputProps) {
  const typed = useTypedText({ place, text, read, onValue, onLeave });
  return (
    <TextInput
      autoComplete="off"
      spellCheck={false}
      {...input}
      {...typed}
      onKeyDown={(event) => event.key === "Enter" && typed.onBlur()}
    />
  );
}

export function TypedArea<T>({ place, text, read, onValue, ...input }: TypedText<T> & TextareaProps) {
  return (
    <Textarea
      autosize
      minRows={2}
      maxRows={14}
      spellCheck={false}
      {...input}
      {...useTypedText({ place, text, read, onValue })}
    />
  );
}
