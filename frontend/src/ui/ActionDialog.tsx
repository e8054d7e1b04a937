import { Button, Group, Stack } from "@mantine/core";
import type { UseMutationResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./ErrorNotice";

interface Props {
  title: string;
  confirm: string;
  mutation: UseMutationResult<unknown, Error, void>;
  onClose: () => void;
  disabled?: boolean;
  destructive?: boolean;
  children: ReactNode;
}

export function ActionDialog({ title, confirm, mutation, onClose, disabled, destructive, children }: Props) {
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          mutation.mutate(undefined, { onSuccess: onClose });
        }}
      >
        <Stack>
          {children}
          {mutation.error && <ErrorNotice error={mutation.error} />}
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Not now
            </Button>
            <Button
              type="submit"
              color={destructive ? "red.9" : undefined}
              disabled={disabled}
              loading={mutation.isPending}
            >
              {confirm}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
