import { Group, Stack, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { FileUp } from "lucide-react";
import { useState } from "react";
import type { ChosenFiles } from "../../api/files";
import { ChooseFilesButton, PasteCellsButton } from "../../files/FileButtons";
import { FilesDialog } from "../../files/FilesDialog";
import { filesIn } from "../../files/folders";
import { Dialog } from "../../ui/Dialog";
import { notifyError } from "../../ui/ErrorNotice";
import { BatchForm, type ShownDraft } from "./BatchForm";
import classes from "./batch.module.css";
import { declaredInputs } from "./mapping";

const TITLE = "Run for each row";

interface Props {
  flowId: string;
  /** The `inputs` of the flow's start node. */
  inputs: unknown;
  draft: ShownDraft;
  onClose: () => void;
}

/** Takes a sheet, shows which column fills which input, and opens the run that it starts. */
export function BatchDialog({ flowId, inputs, draft, onClose }: Props) {
  const [files, setFiles] = useState<File[]>();
  const [chosen, setChosen] = useState<ChosenFiles>();
  useWindowEvent("dragover", (event) => event.preventDefault());
  useWindowEvent("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer?.files.length && !files) filesIn(event.dataTransfer).then(setFiles, notifyError);
  });
  if (files) {
    return (
      <FilesDialog
        title={TITLE}
        confirmLabel="Use these rows"
        files={files}
        onConfirm={async (confirmed) => setChosen(confirmed)}
        onClose={() => setFiles(undefined)}
      />
    );
  }
  return (
    <Dialog title={TITLE} onClose={onClose}>
      {chosen ? (
        <BatchForm flowId={flowId} inputs={declaredInputs(inputs)} chosen={chosen} draft={draft}>
          <ChooseFilesButton size="xs" variant="default" onFiles={setFiles}>
            Choose another
          </ChooseFilesButton>
        </BatchForm>
      ) : (
        <Stack>
          <Text size="sm">
            The whole flow runs once for each row of a sheet. Columns fill the flow's inputs, and all of them
            are kept beside the results.
          </Text>
          <div className={classes.drop}>
            <FileUp size={28} strokeWidth={1.5} color="var(--mantine-color-dimmed)" />
            <Text size="sm" c="dimmed">
              Drop a CSV, Excel or JSON file here, or documents
            </Text>
            <Group gap="xs">
              <ChooseFilesButton data-autofocus onFiles={setFiles}>
                Choose a file
              </ChooseFilesButton>
              <PasteCellsButton variant="default" onFiles={setFiles}>
                Paste cells
              </PasteCellsButton>
            </Group>
          </div>
        </Stack>
      )}
    </Dialog>
  );
}
