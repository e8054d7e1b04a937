import { Checkbox, NativeSelect, SegmentedControl, Stack, TextInput } from "@mantine/core";
import { useState } from "react";
import { errorAt } from "../api/client";
import { createNotification, type Notification, updateNotification } from "../api/notifications";
import { useAction } from "../api/useAction";
import { ResourceForm } from "../resources/ResourceForm";
import { FORMATS, OCCASIONS } from "./wording";

type UrlFormat = Exclude<Notification["format"], "mail">;

const URL_FORMATS: UrlFormat[] = ["slack", "discord", "teams", "json"];
const CHANNELS = [
  { value: "url", label: "Chat or web address" },
  { value: "mail", label: "Mail" },
];

interface Props {
  flowId: string;
  /** Absent for a new one. */
  stored?: Notification;
  onClose: () => void;
}

export function NotificationDialog({ flowId, stored, onClose }: Props) {
  const [typed, setTyped] = useState({
    isMail: stored?.format === "mail",
    on: (stored?.on ?? ["failed", "partial", "paused"]) as string[],
    url: "",
    /** Empty until someone chooses one, so that a new address brings its own. */
    format: "" as UrlFormat | "",
    to: stored?.to.join(", ") ?? "",
  });
  const { isMail, on, url, format, to } = typed;
  const save = useAction({
    mutationFn: () => {
      const body = isMail
        ? { on, to: to.split(/[,;]/).filter((each) => each.trim()) }
        : { on, url: stored && !url ? undefined : url, format: format || undefined };
      return stored ? updateNotification(stored.id, body) : createNotification(flowId, body);
    },
  });
  function change(changes: Partial<typeof typed>) {
    setTyped((before) => ({ ...before, ...changes }));
    if (save.isError) save.reset();
  }
  const address = (field: "url" | "to") => ({
    value: typed[field],
    error: errorAt(save.error, field),
    onChange: ({ target }: { target: { value: string } }) => change({ [field]: target.value }),
    autoComplete: "off",
    spellCheck: false,
    "data-autofocus": true,
  });
  const keptFormat = stored && !url && stored.format;

  return (
    <ResourceForm
      noun="notification"
      stored={stored}
      workspaces={[]}
      error={save.error}
      isSaving={save.isPending}
      onSave={() => save.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      {!stored && (
        <SegmentedControl
          aria-label="Where it goes"
          data={CHANNELS}
          value={isMail ? "mail" : "url"}
          onChange={(channel) => change({ isMail: channel === "mail" })}
        />
      )}
      {isMail ? (
        <TextInput
          label="Mail addresses"
          placeholder="ann@example.com, bo@example.com"
          description="Each gets a mail of its own, through the workspace's mail connection."
          inputWrapperOrder={["label", "input", "description", "error"]}
          {...address("to")}
        />
      ) : (
        <>
          <TextInput
            label="Address"
            placeholder={stored ? `Saved, at ${stored.host}. Leave empty to keep it` : "https://…"}
            description="A webhook of Slack, Discord or Teams, or a URL of your own. It is not shown again."
            inputWrapperOrder={["label", "input", "description", "error"]}
            {...address("url")}
          />
          <NativeSelect
            label="Format"
            data={[
              ...(keptFormat ? [] : [{ value: "", label: "Choose by the address" }]),
              ...URL_FORMATS.map((value) => ({ value, label: FORMATS[value] })),
            ]}
            value={format || keptFormat || ""}
            onChange={({ target }) => change({ format: target.value as UrlFormat | "" })}
          />
        </>
      )}
      <Checkbox.Group
        label="Tell when a run"
        value={on}
        error={errorAt(save.error, "on") && "Choose at least one."}
        onChange={(chosen) => change({ on: chosen })}
      >
        <Stack gap={8} my={6}>
          {Object.entries(OCCASIONS).map(([status, { label }]) => (
            <Checkbox key={status} value={status} label={label} />
          ))}
        </Stack>
      </Checkbox.Group>
    </ResourceForm>
  );
}
