import { List, Text } from "@mantine/core";
import type { StepRecord } from "../../api/types";
import { Value } from "../../ui/Value";
import { describeEffort } from "./effort";
import { Quoted } from "./Quoted";
import { Reasoning } from "./Reasoning";

/** What a step that calls out sent, and how each attempt went. */
export function CallDetails({ step: { settings, attempts, reasoning } }: { step: StepRecord }) {
  const { prompt, url, ...rest } = settings ?? {};
  const others = Object.entries(rest).filter(([, value]) => value !== null && value !== "");
  const numbered = attempts.map((attempt, index) => ({ ...attempt, number: index + 1 }));
  return (
    <>
      {prompt !== undefined && <Quoted label="Prompt sent" value={prompt} />}
      {url !== undefined && <Quoted label="Address" value={url} />}
      {reasoning && <Reasoning text={reasoning} />}
      {attempts.length > 1 && (
        <details>
          <Text component="summary" size="xs" c="dimmed">
            {attempts.length} attempts
          </Text>
          <List type="ordered" size="sm" mt={4}>
            {numbered.map((attempt) => (
              <List.Item key={attempt.number}>
                {attempt.error || "Succeeded"}{" "}
                <Text span size="xs" c="dimmed">
                  {describeEffort(attempt)}
                </Text>
              </List.Item>
            ))}
          </List>
        </details>
      )}
      {others.length > 0 && (
        <details>
          <Text component="summary" size="xs" c="dimmed">
            Settings used
          </Text>
          <Value value={Object.fromEntries(others)} />
        </details>
      )}
    </>
  );
}
