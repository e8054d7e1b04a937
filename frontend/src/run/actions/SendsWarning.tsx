import { Alert, Code, List, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../../api/types";

type Change = Schemas["Change"];

function Request({ change: { method, url, flow } }: { change: Change }) {
  if (url === null) return "runs a flow that is picked as it goes, and may send anything";
  return (
    <>
      sends {method ?? "a request whose method is filled in as it goes"} to <Code>{url}</Code>
      {flow !== null && `, in the flow “${flow}”`}
    </>
  );
}

/** The requests other than GET that are about to be sent. `children` go below them. */
export function SendsWarning({ changes, children }: { changes: Change[]; children?: ReactNode }) {
  if (changes.length === 0) return null;
  return (
    <Alert color="yellow" p="sm" icon={<TriangleAlert size={16} />} title="This may change things elsewhere">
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
