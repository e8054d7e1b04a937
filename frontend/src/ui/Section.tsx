import { Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack component="section" aria-label={title} gap={8}>
      <Title order={3} fz="xs" c="dimmed" tt="uppercase" lts="0.03em">
        {title}
      </Title>
      {children}
    </Stack>
  );
}
