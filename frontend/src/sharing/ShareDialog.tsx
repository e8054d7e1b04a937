import { Button, Group, Radio, Stack, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useAction } from "../api/useAction";
import type { Role } from "../shell/workspaces";
import { CopyField } from "../ui/CopyField";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Invitations, Members } from "./People";
import { type Invitation, invite, useFormOf } from "./queries";
import { OFFERED } from "./roles";

const ONLY_THIS_COMPUTER = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/;

function NewLink({ invitation: { note, url = "" } }: { invitation: Invitation }) {
  return (
    <Stack gap={4}>
      <CopyField label={`Link for ${note}`} value={url} />
      <Text size="xs" c="dimmed" role="status">
        Copy it now and send it yourself: it is not shown again. It lets one person in, within a week.
        {ONLY_THIS_COMPUTER.test(url) &&
          " Its address works only on this computer. To be reached from others, the studio must listen on a network, with LOOPSTUDIO_URL set."}
      </Text>
    </Stack>
  );
}

interface Props {
  workspace: { id: number; name: string };
  flow?: string;
  form?: string;
  onClose: () => void;
}

export function ShareDialog({ workspace, flow, form: given, onClose }: Props) {
  const found = useFormOf(given ? undefined : flow);
  const form = given ?? found.data ?? undefined;
  const [role, setRole] = useState<Role | undefined>(given ? "runner" : undefined);
  const [note, setNote] = useInputState("");
  const create = useAction({
    mutationFn: (role: Role) =>
      invite(workspace.id, { note, role, form: role === "runner" ? form : undefined }),
    onSuccess: () => setNote(""),
    gcTime: 0,
  });
  return (
    <Dialog title={`Share the workspace “${workspace.name}”`} size="lg" onClose={onClose}>
      <Stack>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            if (role) create.mutate(role);
          }}
        >
          <Stack gap="sm">
            <Radio.Group
              label="Invite someone as"
              description="A role covers the whole workspace, with all its flows and forms. It cannot be given for one alone."
              value={role ?? null}
              onChange={(chosen) => setRole(chosen as Role)}
            >
              <Stack gap={6} mt="xs">
                {Object.entries(OFFERED).map(([value, { label, about }]) => (
                  <Radio
                    key={value}
                    value={value}
                    required
                    label={
                      <Text span inherit display="flex">
                        <Text span inherit fw={500} flex="0 0 72px">
                          {label}
                        </Text>{" "}
                        <Text span inherit c="dimmed">
                          {about}
                        </Text>
                      </Text>
                    }
                  />
                ))}
              </Stack>
            </Radio.Group>
            {role === "runner" && (form || found.isSuccess) && (
              <Text size="sm">
                {form
                  ? `The link will open ${given ? "this" : "this flow's"} form once they have joined.`
                  : "This flow has no form that is switched on, so a runner cannot use it. Add one on its Triggers tab."}
              </Text>
            )}
            <Group align="end" gap="xs" wrap="nowrap">
              <TextInput
                label="Who is it for?"
                placeholder="Their name"
                maxLength={100}
                required
                withAsterisk={false}
                data-autofocus
                flex={1}
                value={note}
                onChange={setNote}
              />
              <Button type="submit" w={100} px={0} loading={create.isPending} disabled={found.isLoading}>
                Create link
              </Button>
            </Group>
            {create.error && <ErrorNotice error={create.error} />}
          </Stack>
        </form>
        {create.data && <NewLink invitation={create.data} />}
        <Invitations
          workspace={workspace.id}
          onWithdrawn={(id) => id === create.data?.id && create.reset()}
        />
        {form && (
          <CopyField
            label="Link to the form, for runners and editors who have joined"
            value={`${window.location.origin}/forms/${form}`}
          />
        )}
        <Members workspace={workspace.id} />
      </Stack>
    </Dialog>
  );
}
