import { Button, Group, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { changeAddress } from "../api/account";
import { errorAt } from "../api/client";
import { useAction } from "../api/useAction";
import { ErrorNotice } from "../ui/ErrorNotice";

export function AddressForm({ saved }: { saved: string }) {
  const [typed, setTyped] = useInputState(saved);
  const change = useAction({
    mutationFn: () => changeAddress(typed),
    onSuccess: ({ email }) => setTyped(email),
  });
  const fault = errorAt(change.error, "email");
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        change.mutate();
      }}
    >
      <TextInput
        label="Mail address"
        description="Where the studio writes to you."
        inputMode="email"
        autoComplete="email"
        autoCapitalize="none"
        value={typed}
        onChange={setTyped}
        error={fault}
        styles={{ wrapper: { flex: 1, margin: 0 } }}
        inputContainer={(input) => (
          <Group gap="xs" wrap="nowrap" my={5}>
            {input}
            <Button type="submit" variant="default" loading={change.isPending}>
              Save address
            </Button>
          </Group>
        )}
      />
      {change.error && !fault && <ErrorNotice error={change.error} />}
      <Text size="sm" role="status">
        {change.isSuccess && typed === saved && (saved ? "Saved." : "Removed.")}
      </Text>
    </form>
  );
}
