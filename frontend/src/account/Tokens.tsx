import { Button, Code, Group, Stack, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { createToken, revokeToken, type Token, useTokens } from "../api/account";
import { useAction } from "../api/useAction";
import { ActionDialog } from "../ui/ActionDialog";
import { CopyField } from "../ui/CopyField";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { TimeAgo } from "../ui/TimeAgo";

function TokenLine({ token, secret }: { token: Token; secret?: string }) {
  const [isAsking, setIsAsking] = useState(false);
  const revoke = useAction({ mutationFn: () => revokeToken(token.id) });
  const name = token.name || "Unnamed token";
  return (
    <Stack gap={4} component="section" aria-label={name}>
      <Group gap="xs" wrap="nowrap">
        <Text fw={500} truncate>
          {name}
        </Text>
        <Code>…{token.ending}</Code>
        <Text size="sm" c="dimmed" flex="1 0 auto">
          made <TimeAgo time={token.created_at} />
        </Text>
        <Button variant="default" size="xs" flex="none" onClick={() => setIsAsking(true)}>
          Revoke
        </Button>
      </Group>
      {secret && <CopyField label="Token, shown only now" value={secret} />}
      {isAsking && (
        <ActionDialog
          title={`Revoke “${name}”?`}
          confirm="Revoke"
          destructive
          mutation={revoke}
          onClose={() => setIsAsking(false)}
        >
          <Text size="sm">Scripts that use it stop working at once.</Text>
        </ActionDialog>
      )}
    </Stack>
  );
}

export function Tokens() {
  const tokens = useTokens();
  const [name, setName] = useInputState("");
  const create = useAction({
    mutationFn: () => createToken(name),
    onSuccess: () => setName(""),
    gcTime: 0,
  });
  return (
    <>
      <Text size="sm" c="dimmed">
        A script that sends <Code>Authorization: Token …</Code> can do what your roles allow.
      </Text>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          create.mutate();
        }}
      >
        <Group align="end" gap="xs">
          <TextInput
            label="What is it for?"
            placeholder="Nightly import"
            maxLength={100}
            required
            withAsterisk={false}
            flex={1}
            value={name}
            onChange={setName}
          />
          <Button type="submit" variant="default" loading={create.isPending}>
            Make token
          </Button>
        </Group>
      </form>
      {create.error && <ErrorNotice error={create.error} />}
      {tokens.error && <ErrorNotice error={tokens.error} onRetry={tokens.refetch} />}
      {tokens.isPending && <Loading />}
      {tokens.data?.map((token) => (
        <TokenLine
          key={token.id}
          token={token}
          secret={token.id === create.data?.id ? create.data.key : undefined}
        />
      ))}
    </>
  );
}
