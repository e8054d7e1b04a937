import { Badge, Group, Paper, Stack, Text } from "@mantine/core";
import { asText, isObject, type JsonObject } from "../api/json";
import type { Place } from "../api/values";
import { Value } from "../values/Value";

const HEADERS = { from: "From", to: "To", cc: "Cc", subject: "Subject" };
const NOTES: Record<string, [badge: string, note: string]> = {
  "only shown": ["Trial", "Only shown. Nothing was sent."],
  "sent earlier in other words": [
    "Sent earlier",
    "This is the mail that went. The row's new words were not sent.",
  ],
};

/** Whether it is a Send email step's own output, and not its fallback. */
export function isMail(output: unknown): output is JsonObject {
  return isObject(output) && "message_id" in output && "status" in output;
}

function Status({ status }: { status: string }) {
  const isSent = status === "sent";
  const [badge, note] = NOTES[status] ?? ["Trial", `It was ${status}.`];
  return (
    <Group gap={6} wrap="nowrap" align="baseline">
      <Badge color={isSent ? "green" : "yellow"} fz="xs" flex="none">
        {isSent ? "Sent" : badge}
      </Badge>
      {!isSent && (
        <Text size="xs" style={{ overflowWrap: "anywhere" }}>
          {note}
        </Text>
      )}
    </Group>
  );
}

/** A mail as it was sent, or as a trial would have sent it. */
export function Mail({ mail, place }: { mail: JsonObject; place?: Place }) {
  const attachments = Array.isArray(mail.attachments) ? mail.attachments : [];
  return (
    <Paper component="section" aria-label="Mail" withBorder style={{ overflow: "hidden" }}>
      <Stack gap={4} p={8} bg="var(--app-sunken)">
        <Status status={asText(mail.status)} />
        {Object.entries(HEADERS)
          .filter(([key]) => mail[key])
          .map(([key, label]) => (
            <Group key={key} gap={8} wrap="nowrap" align="baseline">
              <Text size="xs" c="dimmed" w={48} flex="none">
                {label}
              </Text>
              <Text size="sm" fw={key === "subject" ? 600 : undefined} style={{ overflowWrap: "anywhere" }}>
                {asText(mail[key])}
              </Text>
            </Group>
          ))}
      </Stack>
      <Stack gap={8} p={8}>
        <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {asText(mail.body)}
        </Text>
        {attachments.map((file, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: one file may be attached twice
          <Value key={index} value={file} place={place} />
        ))}
        {mail.message_id && (
          <Text size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
            Message-ID {asText(mail.message_id)}
          </Text>
        )}
      </Stack>
    </Paper>
  );
}
