import { Container, Stack } from "@mantine/core";
import type { ComponentProps, ReactNode } from "react";
import { TopBar } from "./TopBar";

/** The top bar over one centred column. */
export function Page({ children, ...bar }: ComponentProps<typeof TopBar> & { children: ReactNode }) {
  return (
    <>
      <TopBar {...bar} />
      <Container component="main" size={1040} py="xl">
        <Stack>{children}</Stack>
      </Container>
    </>
  );
}
