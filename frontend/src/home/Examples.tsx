import { SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useExamples } from "../api/examples";
import { ErrorNotice } from "../ui/ErrorNotice";
import { ExampleCard } from "./ExampleCard";

export function Examples() {
  const { data, error, refetch } = useExamples();
  if (!data && !error) return null;
  return (
    <Stack component="section" aria-label="Examples" mt="md">
      <div>
        <Title order={2}>Examples</Title>
        <Text size="sm" c="dimmed">
          Each comes with a little made-up data, and becomes a flow of your own to change.
        </Text>
      </div>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }}>
        {data?.map((example) => (
          <ExampleCard key={example.slug} example={example} />
        ))}
      </SimpleGrid>
    </Stack>
  );
}
