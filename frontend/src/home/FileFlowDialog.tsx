import { useRef } from "react";
import { useNavigate } from "react-router";
import { attachFiles, type ChosenFiles } from "../api/files";
import { createFlow } from "../api/flows";
import { FilesDialog } from "../files/FilesDialog";
import { useWorkspace } from "../shell/workspaces";
import { flowForFile } from "./newFlows";

export default function FileFlowDialog({ files, onClose }: { files: File[]; onClose: () => void }) {
  const navigate = useNavigate();
  const workspace = useWorkspace();
  // Trying again after a failed upload must not make a second flow.
  const made = useRef<{ id: string; input: string; step: string }>(undefined);

  async function build(chosen: ChosenFiles) {
    const { document, ...places } = flowForFile(chosen.preview);
    made.current ??= { id: (await createFlow(document, workspace.id)).id, ...places };
    const { id, input, step } = made.current;
    await attachFiles(id, input, chosen);
    await navigate(`/flows/${id}?step=${step}`);
  }

  return (
    <FilesDialog
      files={files}
      title="Start a flow"
      confirmLabel="Create flow"
      onConfirm={build}
      onClose={onClose}
    />
  );
}
