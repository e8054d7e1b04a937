import { Menu, Text } from "@mantine/core";
import type { ReactNode } from "react";

type Props = { title: string; icon: ReactNode; children: string; onClick: () => void };

/** A menu's item with a line that explains it. */
export function Choice({ title, icon, children, onClick }: Props) {
  return (
    <Menu.Item leftSection={icon} onClick={onClick}>
      <Text size="sm" fw={500}>
        {title}
      </Text>
      <Text size="xs" c="dimmed">
        {children}
      </Text>
    </Menu.Item>
  );
}
