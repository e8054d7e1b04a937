import { Center, Loader } from "@mantine/core";

export function Loading() {
  return (
    <Center p={64} role="status" aria-label="Loading">
      <Loader size="sm" />
    </Center>
  );
}
