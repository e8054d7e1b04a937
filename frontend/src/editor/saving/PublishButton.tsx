import { Button, Tooltip } from "@mantine/core";
import { Check } from "lucide-react";
import { lazy } from "react";
import { ApiError } from "../../api/client";
import { publishFlow } from "../../api/flows";
import { useAction } from "../../api/useAction";
import { notifyError } from "../../ui/ErrorNotice";
import { OnDemand } from "../../ui/OnDemand";
import { notify } from "../notify";
import { useEditor, useSaveState } from "../state/editor";
import { withSavedDraft } from "./draft";

const BreaksDialog = lazy(() => import("./BreaksDialog"));

const breaksIn = (error: Error | null) => error instanceof ApiError && error.body.breaks;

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
  async function send(force: boolean) {
    const { published_version, revision } = await withSavedDraft(editor, (shown) =>
      publishFlow(editor.flowId, shown, force),
    );
    editor.saver.note((saved) => ({ published_version, draft_is_published: saved.revision === revision }));
    notify({ color: "green", message: `Published as version ${published_version}.` });
  }
  const publish = useAction({
    mutationFn: () => send(false),
    onError: (error) => breaksIn(error) || notifyError(error),
  });
  const breaks = breaksIn(publish.error);
  return (
    <>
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
      {breaks && (
        <OnDemand>
          <BreaksDialog breaks={breaks} publish={() => send(true)} onClose={publish.reset} />
        </OnDemand>
      )}
    </>
  );
}
