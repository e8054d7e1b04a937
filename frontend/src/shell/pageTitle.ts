import { useDocumentTitle } from "@mantine/hooks";

export function usePageTitle(...parts: (string | undefined)[]): void {
  useDocumentTitle([...parts, "Loop Studio"].filter(Boolean).join(" · "));
}
