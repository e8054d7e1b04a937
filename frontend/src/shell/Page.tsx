import { Container, Stack } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ComponentProps, ReactNode } from "react";
import { TopBar } from "./TopBar";

export function usePageTitle(...parts: (string | undefined)[]): void {
  useDocumentTitle([...parts, "Loop Studio"].filter(Boolean).join(" · "));
}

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
