import { Alert, Text } from "@mantine/core";
import { CircleCheck, TriangleAlert } from "lucide-react";
import type { ConnectionTest } from "../api/connections";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatCount, formatPlural } from "../ui/format";

const MOST_NAMED = 8;

export function TestResult({
  result: { models, error, note },
  model,
}: {
  result: ConnectionTest;
  model: string;
}) {
  if (error) return <ErrorNotice error={new Error(error)} />;
  const rest = models.length > MOST_NAMED ? ` and ${formatCount(models.length - MOST_NAMED)} more` : "";
  const unlisted = model !== "" && !models.includes(model);
  const doubtful = unlisted || models.length === 0;
  const Icon = doubtful ? TriangleAlert : CircleCheck;
  return (
    <Alert role="status" color={doubtful ? "yellow" : "green"} icon={<Icon size={16} />} p="sm">
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {models.length === 0
          ? note
            ? `Connected. ${note}`
            : "Connected, but the server has no models yet."
          : `Connected. ${formatPlural(models.length, "model")}: ${models.slice(0, MOST_NAMED).join(", ")}${rest}.`}
        {unlisted && models.length > 0 && ` The default model “${model}” is not among them.`}
      </Text>
    </Alert>
  );
}
