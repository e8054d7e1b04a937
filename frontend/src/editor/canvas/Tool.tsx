import { ActionIcon, Tooltip } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { MouseEvent } from "react";
import { spell } from "./commands/keys";

type Props = {
  label: string;
  Icon: LucideIcon;
  chords?: string[];
  onClick: (event: MouseEvent<HTMLButtonElement>) => void;
  disabled?: boolean;
  pressed?: boolean;
};

export function Tool({ label, Icon, chords: [chord] = [], onClick, disabled, pressed }: Props) {
  return (
    <Tooltip label={chord ? `${label} (${spell(chord)})` : label}>
      <ActionIcon
        variant={pressed ? "light" : "subtle"}
        color={pressed ? undefined : "gray"}
        bg={disabled ? "none" : undefined}
        aria-label={label}
        aria-pressed={pressed}
        onClick={onClick}
        disabled={disabled}
      >
        <Icon size={15} />
      </ActionIcon>
    </Tooltip>
  );
}
