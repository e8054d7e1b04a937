import { Alert, Anchor, Code, List, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { ApiError } from "../../api/client";
import type { Schemas } from "../../api/types";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatCount, formatPlural } from "../../ui/format";

type Change = Schemas["Change"];

function Mails({ mail: { count, is_exact, sender, per_minute } }: { mail: Schemas["Mailing"] }) {
  const isPaced = per_minute !== null && (count === null || count > per_minute);
  return (
    <>
      sends {count === null ? "mail" : `${is_exact ? "" : "up to "}${formatPlural(count, "mail")}`}
      {sender !== null && ` from ${sender}`}
      {isPaced && `, at most ${formatCount(per_minute)} a minute`}
    </>
  );
}

function Request({ change: { method, url, flow, kind, mail } }: { change: Change }) {
  if (mail)
    return (
      <>
        <Mails mail={mail} />
        {flow !== null && `, in the flow “${flow}”`}
      </>
    );
  if (kind !== null) return `runs “${kind}”${flow === null ? "" : `, in the flow “${flow}”`}`;
  if (url === null) return "runs a flow that is picked as it goes, and may send anything";
  return (
    <>
      sends {method ?? "a request whose method is filled in as it goes"} to <Code>{url}</Code>
      {flow !== null && `, in the flow “${flow}”`}
    </>
  );
}

/** The effects that a run is about to have. `children` go below them. */
export function SendsWarning({ changes, children }: { changes: Change[]; children?: ReactNode }) {
  if (changes.length === 0) return null;
  const title = changes.every(({ mail }) => mail) ? "This sends mail" : "This may change things elsewhere";
  return (
    <Alert color="yellow" p="sm" icon={<TriangleAlert size={16} />} title={title}>
      <Stack gap="xs">
        <List size="sm" style={{ overflowWrap: "anywhere" }}>
          {changes.map((change) => (
            <List.Item key={Object.values(change).join()}>
              <Text span inherit fw={600}>
                {change.title}
              </Text>{" "}
              <Request change={change} />
            </List.Item>
          ))}
        </List>
        {children}
      </Stack>
    </Alert>
  );
}

/** Why a run did not start, with the way to the run that is doing its work already, if that is why. */
export function StartError({ error, onRetry }: { error: Error; onRetry?: () => void }) {
  const other = error instanceof ApiError ? error.body.run : undefined;
  return (
    <Stack gap={6}>
      <ErrorNotice error={error} onRetry={onRetry} />
      {other && (
        <Anchor component={Link} to={`/runs/${other}`} size="sm" underline="always" w="fit-content">
          Open that run
        </Anchor>
      )}
    </Stack>
  );
}
