import { Text } from "@mantine/core";
import { isObject } from "../../api/json";
import { Value } from "../../ui/Value";

/** A step's output. A reply's headers are folded away, since they would push its body out of sight. */
export function StepOutput({ kind, output }: { kind: string; output: unknown }) {
  if (kind !== "http" || !isObject(output)) return <Value value={output} />;
  const { headers, ...reply } = output;
  return (
    <>
      <Value value={reply} />
      <details>
        <Text component="summary" size="xs" c="dimmed">
          Reply headers
        </Text>
        <Value value={headers} />
      </details>
    </>
  );
}
