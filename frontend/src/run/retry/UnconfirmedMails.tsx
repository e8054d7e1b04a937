import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { confirmMail, getUnconfirmedMails } from "../../api/runs";
import { useAction } from "../../api/useAction";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatPlural } from "../../ui/format";

type Mail = Awaited<ReturnType<typeof getUnconfirmedMails>>[number];

const MOST_LISTED = 50;
const LOOK = "Look in the sender's Sent folder or the mail server's log.";
/** The words for not sending and for sending, of one mail and of all. */
const CHOICES = {
  held: { one: ["Do not send", "Send it"], all: ["Send none", "Send all"] },
  unanswered: { one: ["It was sent", "Send it again"], all: ["All were sent", "Send all again"] },
};

interface ChoiceProps {
  words: string[];
  disabled: boolean;
  onChoose: (arrived: boolean) => void;
}

function Choice({ words, disabled, onChoose }: ChoiceProps) {
  function choose(button: HTMLElement, arrived: boolean) {
    // The button is about to go, and the focus must stay in the dialog.
    button.closest<HTMLElement>("[role=dialog]")?.focus({ preventScroll: true });
    onChoose(arrived);
  }
  return (
    <Group gap="xs" wrap="nowrap" flex="none">
      {words.map((label, place) => (
        <Button
          key={label}
          size="xs"
          variant="default"
          disabled={disabled}
          onClick={({ currentTarget }) => choose(currentTarget, !place)}
        >
          {label}
        </Button>
      ))}
    </Group>
  );
}

interface AlikeProps {
  mails: Mail[];
  disabled: boolean;
  onSettle: (mails: Mail[], arrived: boolean) => void;
}

/** The mails that are in doubt for one reason. */
function Alike({ mails, disabled, onSettle }: AlikeProps) {
  const isHeld = mails[0]?.is_held;
  const words = CHOICES[isHeld ? "held" : "unanswered"];
  return (
    <Stack gap="xs">
      <Text size="sm">
        <b>
          {formatPlural(mails.length, "mail")} may have been sent{isHeld && " before"}.
        </b>{" "}
        {isHeld ? mails[0]?.reason : LOOK} Until you say, the row stays failed and nothing is sent for it.
      </Text>
      {mails.length > 1 && (
        <Choice words={words.all} disabled={disabled} onChoose={(arrived) => onSettle(mails, arrived)} />
      )}
      <Stack gap="xs" mah={200} style={{ overflowY: "auto", overflowWrap: "anywhere" }}>
        {mails.slice(0, MOST_LISTED).map((mail) => (
          <Group key={mail.message_id} gap="xs" justify="space-between" flex="none">
            <Stack gap={0} flex="1 1 180px">
              <Text size="sm">
                {mail.to}
                {mail.subject && `: ${mail.subject}`}
              </Text>
              <Text size="xs" c="dimmed">
                {isHeld ? `Sent before: ${mail.earlier_subject || "no subject"}` : mail.message_id}
              </Text>
            </Stack>
            <Choice words={words.one} disabled={disabled} onChoose={(arrived) => onSettle([mail], arrived)} />
          </Group>
        ))}
        {mails.length > MOST_LISTED && (
          <Text size="xs" c="dimmed">
            And {formatPlural(mails.length - MOST_LISTED, "other")}.
          </Text>
        )}
      </Stack>
    </Stack>
  );
}

/** The mails that may have been sent or may be repeats. Each stays unsent, and its row failed, until someone decides. */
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
  const all = mails.data;
  return (
    <Paper component="section" aria-label="Mails in doubt" withBorder p="sm" flex="none">
      <Stack gap="md">
        {[...new Set(all.map(({ reason }) => reason))].map((reason) => (
          <Alike
            key={reason}
            mails={all.filter((mail) => mail.reason === reason)}
            disabled={settle.isPending}
            onSettle={(some, arrived) =>
              settle.mutate({ message_ids: some.map(({ message_id }) => message_id), arrived })
            }
          />
        ))}
        {settle.error && <ErrorNotice error={settle.error} />}
      </Stack>
    </Paper>
  );
}
