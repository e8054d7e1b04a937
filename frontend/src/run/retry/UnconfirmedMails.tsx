import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { confirmMail, getUnconfirmedMails } from "../../api/runs";
import { useAction } from "../../api/useAction";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatPlural } from "../../ui/format";

/** The mails that may have been sent. Each stays unsent, and its row failed, until someone says what became of it. */
export function UnconfirmedMails({ run, onSettled }: { run: string; onSettled: () => Promise<unknown> }) {
  const mails = useQuery({
    queryKey: ["unconfirmed mails", run],
    queryFn: () => getUnconfirmedMails(run),
    gcTime: 0,
  });
  const settle = useAction({
    mutationFn: (outcome: Parameters<typeof confirmMail>[1]) => confirmMail(run, outcome),
    onSettled: () => Promise.all([mails.refetch(), onSettled()]),
  });
  if (mails.error) return <ErrorNotice error={mails.error} onRetry={mails.refetch} />;
  if (!mails.data?.length) return null;
  return (
    <Paper component="section" aria-label="Mails in doubt" withBorder p="sm" flex="none">
      <Stack gap="xs">
        <Text size="sm">
          <b>{formatPlural(mails.data.length, "mail")} may have been sent.</b> Look in the sender's Sent
          folder or the mail server's log. Until you say, the row stays failed and nothing is sent for it.
        </Text>
        {mails.data.map(({ message_id, to, subject }) => (
          <Stack key={message_id} gap={4} style={{ overflowWrap: "anywhere" }}>
            <Text size="sm">
              {to}
              {subject && `: ${subject}`}
            </Text>
            <Text size="xs" c="dimmed">
              {message_id}
            </Text>
            <Group gap="xs">
              {[true, false].map((arrived) => (
                <Button
                  key={String(arrived)}
                  size="xs"
                  variant="default"
                  disabled={settle.isPending}
                  onClick={() => settle.mutate({ message_id, arrived })}
                >
                  {arrived ? "It was sent" : "Send it again"}
                </Button>
              ))}
            </Group>
          </Stack>
        ))}
        {settle.error && <ErrorNotice error={settle.error} />}
      </Stack>
    </Paper>
  );
}
