import type { LucideIcon } from "lucide-react";
import type { MouseEvent } from "react";
import { IconButton } from "../../../ui/IconButton";
import { formatChord } from "./keys";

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
    <IconButton
      label={label}
      hint={chord && `${label} (${formatChord(chord)})`}
      Icon={Icon}
      {...(pressed && { variant: "light", color: "indigo" })}
      bg={disabled ? "none" : undefined}
      aria-pressed={pressed}
      onClick={onClick}
      disabled={disabled}
    />
  );
}
