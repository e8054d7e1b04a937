import { Badge, Button, Text } from "@mantine/core";
import { Inbox } from "lucide-react";
import { useEffect } from "react";
import { NavLink } from "react-router";
import { useSession } from "../api/account";
import { openOutbox, useOpenCount } from "../asks/outbox";
import { formatCount } from "../ui/format";

export function InboxLink() {
  const username = useSession().data?.user?.username;
  const count = useOpenCount();
  // This link is on every page, so kept answers go out whichever is opened first.
  useEffect(() => void (username && openOutbox(username)), [username]);
  return (
    <Button
      component={NavLink}
      to="/inbox"
      aria-label={count ? `Inbox, ${formatCount(count)} open` : "Inbox"}
      variant="subtle"
      color="gray"
      h={32}
      px={8}
      flex="none"
    >
      <Inbox size={15} />
      <Text span size="sm" ml={6} visibleFrom="xs">
        Inbox
      </Text>{" "}
      {count > 0 && (
        <Badge component="span" color="yellow" fz="xs" px={8} ml={6} style={{ cursor: "inherit" }}>
          {formatCount(count)}
        </Badge>
      )}
    </Button>
  );
}
