import { Switch } from "@mantine/core";
import { switchDigest, useDigest } from "../api/notifications";
import { useAction } from "../api/useAction";
import { notifyError } from "../ui/ErrorNotice";

export function DigestSwitch() {
  const digest = useDigest().data;
  const toggle = useAction({ mutationFn: switchDigest, onError: notifyError });
  if (!digest) return null;
  return (
    <Switch
      label="Mail me when questions are waiting for me"
      description="One mail for all, at most once an hour. An editor is told only of those assigned to them."
      checked={digest.enabled}
      onChange={({ target }) => toggle.mutate(target.checked)}
    />
  );
}
