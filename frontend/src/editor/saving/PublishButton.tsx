import { Button, Tooltip } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { publishFlow } from "../../api/flows";
import { notifyError } from "../../ui/notifyError";
import { notify } from "../notify";
import { useEditor, useSaveState } from "../state/editor";
import { saveFirst } from "./saveFirst";

function describe(version: number | null, isCurrent: boolean): string {
  if (version === null) return "Publish the flow so that other flows can run it";
  return isCurrent
    ? `This is version ${version}, the published one`
    : `Changed since version ${version} was published`;
}

export function PublishButton() {
  const editor = useEditor();
  const version = useSaveState((state) => state.saved.published_version);
  const isCurrent = useSaveState((state) => state.status === "saved" && state.saved.draft_is_published);
  const publish = useMutation({
    mutationFn: () => saveFirst(editor).then(() => publishFlow(editor.flowId)),
    onError: notifyError,
    onSuccess({ published_version, revision }) {
      editor.saver.note((saved) => ({ published_version, draft_is_published: saved.revision === revision }));
      notify({ color: "green", message: `Published as version ${published_version}.` });
    },
  });
  return (
    <Tooltip label={describe(version, isCurrent)}>
      <Button
        variant="default"
        h={32}
        px="sm"
        leftSection={isCurrent && <Check size={14} />}
        loading={publish.isPending}
        onClick={() => isCurrent || publish.mutate()}
      >
        {isCurrent ? "Published" : "Publish"}
      </Button>
    </Tooltip>
  );
}
