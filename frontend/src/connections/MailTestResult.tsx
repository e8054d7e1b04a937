import { Alert, Anchor, Button, Group, Text } from "@mantine/core";
import { CircleCheck } from "lucide-react";
import { Link } from "react-router";
import { useSession } from "../api/account";
import type { MailTest } from "../api/mail";
import { ErrorNotice } from "../ui/ErrorNotice";

/** What Test found. Once the server has answered, it offers a mail to the person's own address. */
export function MailTestResult({ result, onSend }: { result: MailTest; onSend: () => void }) {
  const address = useSession().data?.user?.email;
  if (result.error) return <ErrorNotice error={new Error(result.error)} />;
  return (
    <Alert role="status" color="green" icon={<CircleCheck size={16} />} p="sm">
      <Group justify="space-between" gap="xs">
        <Text size="sm" style={{ overflowWrap: "anywhere" }}>
          {result.sent_to
            ? `The server took a test mail for ${result.sent_to}. If it does not arrive, look in the spam folder.`
            : "Connected."}
          {!address && (
            <>
              {" For a test mail, add your address on the "}
              <Anchor component={Link} to="/account" target="_blank" inherit c="inherit" underline="always">
                Account page
              </Anchor>
              .
            </>
          )}
        </Text>
        {address && !result.sent_to && (
          <Button size="compact-xs" variant="default" onClick={onSend}>
            Send me a test mail
          </Button>
        )}
      </Group>
    </Alert>
  );
}
