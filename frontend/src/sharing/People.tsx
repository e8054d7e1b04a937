import { Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useSession } from "../api/account";
import { useAction } from "../api/useAction";
import type { Role } from "../shell/workspaces";
import { ErrorNotice, notifyError } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { Pager } from "../ui/Pager";
import { Section } from "../ui/Section";
import {
  giveRole,
  type Invitation,
  type Member,
  PAGE_SIZE,
  remove,
  useInvitations,
  useMembers,
  withdraw,
} from "./queries";
import { OFFERED } from "./roles";

const CHOICES = [
  ...Object.entries(OFFERED).map(([value, { label }]) => ({ value, label })),
  { value: "remove", label: "Remove…" },
];

interface InvitationsProps {
  workspace: number;
  onWithdrawn: (invitation: number) => void;
}

function InvitationLine({
  workspace,
  invitation,
  onWithdrawn,
}: InvitationsProps & { invitation: Invitation }) {
  const { id, note, role, made_by, expires_at } = invitation;
  const withdrawing = useAction({
    mutationFn: () => withdraw(workspace, id),
    onSuccess: () => onWithdrawn(id),
    // Not in the line, which is gone if the link has been used meanwhile.
    onError: notifyError,
  });
  return (
    <Group role="group" aria-label={note} gap="xs" wrap="nowrap">
      <Text size="sm" flex={1} miw={0} style={{ overflowWrap: "anywhere" }}>
        {note}{" "}
        <Text span inherit c="dimmed">
          as {role}, from {made_by}, until{" "}
          {new Date(expires_at).toLocaleDateString("en-US", { dateStyle: "medium" })}
        </Text>
      </Text>
      <Button
        variant="default"
        size="xs"
        w={100}
        flex="none"
        loading={withdrawing.isPending}
        onClick={() => withdrawing.mutate()}
      >
        Withdraw
      </Button>
    </Group>
  );
}

export function Invitations(props: InvitationsProps) {
  const [offset, setOffset] = useState(0);
  const { data, error, refetch } = useInvitations(props.workspace, offset);
  if (!error && !data?.count) return null;
  return (
    <Section title="Open invitations">
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {data?.results.map((invitation) => (
        <InvitationLine key={invitation.id} invitation={invitation} {...props} />
      ))}
      {data && <Pager count={data.count} size={PAGE_SIZE} offset={offset} onChange={setOffset} />}
    </Section>
  );
}

/** A choice is made only when it is confirmed, since the arrow keys pass through the roles between. */
function MemberLine({ workspace, member }: { workspace: number; member: Member }) {
  const isMe = useSession().data?.user?.username === member.username;
  const [picked, setPicked] = useState<Role | "remove">();
  const choice = member.can_change && picked !== member.role ? picked : undefined;
  const change = useAction({
    mutationFn: async (to: Role | "remove") => {
      await (to === "remove" ? remove(workspace, member.id) : giveRole(workspace, member.id, to));
    },
    onSuccess: () => setPicked(undefined),
    onError: notifyError,
  });
  return (
    <Stack role="group" aria-label={member.username} gap={4}>
      <Group gap="xs" wrap="nowrap" mih={30}>
        <Text size="sm" flex={1} truncate>
          {member.username}
          {isMe && " (you)"}
        </Text>
        {member.can_change ? (
          <NativeSelect
            aria-label={`Role of ${member.username}`}
            size="xs"
            w={100}
            data={CHOICES}
            value={choice ?? member.role}
            onChange={({ target }) => setPicked(target.value as Role | "remove")}
          />
        ) : (
          <Text size="sm" c="dimmed">
            {member.is_administrator ? "Administrator" : OFFERED[member.role].label}
          </Text>
        )}
      </Group>
      {choice && (
        <Group gap="xs" justify="flex-end">
          <Text size="sm" c="dimmed" flex="1 1 240px">
            {choice === "remove"
              ? "They lose access to this workspace at once. Their runs stay."
              : OFFERED[choice].about}
          </Text>
          <Button variant="default" size="xs" onClick={() => setPicked(undefined)}>
            Not now
          </Button>
          <Button
            size="xs"
            miw={100}
            color={choice === "remove" ? "red.9" : undefined}
            loading={change.isPending}
            onClick={() => change.mutate(choice)}
          >
            {choice === "remove" ? "Remove" : `Make ${choice}`}
          </Button>
        </Group>
      )}
    </Stack>
  );
}

export function Members({ workspace }: { workspace: number }) {
  const [offset, setOffset] = useState(0);
  const { data, error, isPending, refetch } = useMembers(workspace, offset);
  return (
    <Section title="Members">
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {isPending && <Loading />}
      {data?.results.map((member) => (
        <MemberLine key={member.id} workspace={workspace} member={member} />
      ))}
      {data && <Pager count={data.count} size={PAGE_SIZE} offset={offset} onChange={setOffset} />}
    </Section>
  );
}
