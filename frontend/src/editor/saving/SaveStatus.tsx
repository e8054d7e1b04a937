import { Alert, Anchor, Button, Group, Text } from "@mantine/core";
import { Check, CloudAlert, Ellipsis, Eye } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../../api/client";
import { restoreFlow } from "../../api/flows";
import { useAction } from "../../api/useAction";
import { notifyError } from "../../ui/ErrorNotice";
import { notify } from "../notify";
import { useEditor, useSaveState } from "../state/editor";
import { exportDraft } from "./draft";

const NOT_SAVED = { label: "Not saved", Icon: CloudAlert, color: "var(--app-danger)" };
const LOOKS = {
  saved: { label: "Saved", Icon: Check, color: "dimmed" },
  saving: { label: "Saving", Icon: Ellipsis, color: "dimmed" },
  failed: NOT_SAVED,
  conflict: NOT_SAVED,
  viewing: { label: "View only", Icon: Eye, color: "dimmed" },
};

export function SaveStatus() {
  const status = useSaveState((state) => state.status);
  const { label, Icon, color } = LOOKS[useEditor().canEdit ? status : "viewing"];
  return (
    <Group role="status" aria-label="Save state" gap={4} wrap="nowrap" flex="none" c={color}>
      <Icon size={14} />
      <Text size="sm">{label}</Text>
    </Group>
  );
}

function Banner({ message, children }: { message: string; children: ReactNode }) {
  return (
    <Alert color="yellow" radius={0} py={8} flex="none">
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm">{message}</Text>
        <Group gap="xs" wrap="nowrap" flex="none">
          {children}
        </Group>
      </Group>
    </Alert>
  );
}

function Conflict() {
  const { saver } = useEditor();
  const resolve = useAction({
    mutationFn: saver.resolveConflict,
    onError: notifyError,
    onSuccess: (copy) =>
      notify({
        autoClose: 15_000,
        message: (
          <>
            The version that you did not choose is kept as{" "}
            <Anchor inherit href={`/flows/${copy.id}`} target="_blank">
              {copy.name}
            </Anchor>
            .
          </>
        ),
      }),
  });
  return (
    <Banner message="This flow was changed in another tab, or by someone else. Choose the version to go on with; the other is kept as a copy.">
      <Button size="xs" disabled={resolve.isPending} onClick={() => resolve.mutate("mine")}>
        Keep mine
      </Button>
      <Button
        size="xs"
        variant="default"
        disabled={resolve.isPending}
        onClick={() => resolve.mutate("theirs")}
      >
        Use the other version
      </Button>
    </Banner>
  );
}

const CAUSES: Record<number, string> = {
  401: "You have been logged out. Log in again in a new tab.",
  404: "This flow has been deleted, or you no longer have access to it.",
};

export function SaveBanner() {
  const editor = useEditor();
  const { flowId, saver } = editor;
  const { status, error, isBackedUp } = useSaveState((state) => state);
  if (status === "conflict") return <Conflict />;
  if (status !== "failed") return null;
  const code = error instanceof ApiError ? error.status : 0;
  const safety = isBackedUp
    ? "Your edits are kept in this browser, and will be saved as soon as possible."
    : "Keep this tab open, or export the flow: this browser has no room to keep your edits.";
  return (
    <Banner message={`${CAUSES[code] ?? error?.message} ${safety}`}>
      {code === 401 && (
        <Button size="xs" component="a" href="/login" target="_blank">
          Log in
        </Button>
      )}
      {code === 404 && (
        <Button size="xs" onClick={() => restoreFlow(flowId).then(saver.flush, notifyError)}>
          Restore it
        </Button>
      )}
      <Button size="xs" variant="default" onClick={saver.flush}>
        Try again
      </Button>
      <Button size="xs" variant="default" onClick={() => exportDraft(editor)}>
        Export
      </Button>
    </Banner>
  );
}
