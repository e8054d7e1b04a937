import { ActionIcon, type ActionIconProps, Tooltip } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ActionIconProps, Pick<ComponentProps<"button">, "onClick" | "aria-pressed" | "ref"> {
  label: string;
  /** Shown on pointing, where there is more to say than the label. */
  hint?: string;
  Icon: LucideIcon;
}

export function IconButton({ label, hint = label, Icon, ...button }: Props) {
  return (
    <Tooltip label={hint}>
      <ActionIcon variant="subtle" color="gray" aria-label={label} {...button}>
        <Icon size={15} />
      </ActionIcon>
    </Tooltip>
  );
}
