import { Alert } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { useState } from "react";
import { useParams } from "react-router";
import { getFlow, useKinds } from "../api/flows";
import type { Catalogue, Flow } from "../api/types";
import { UnloadedPage } from "../shell/ErrorPages";
import { Canvas } from "./canvas/Canvas";
import { EditorBar } from "./EditorBar";
import classes from "./EditorPage.module.css";
import { EditorFileDrop } from "./inputs/EditorFileDrop";
import { Palette } from "./palette/Palette";
import { FollowRuns } from "./running/FollowRuns";
import { useAutosave } from "./saving/draft";
import { SaveBanner } from "./saving/SaveStatus";
import { SettingsPanel } from "./settings/SettingsPanel";
import { createEditor, EditorContext } from "./state/editor";
import { TrialDock } from "./trials/TrialDock";

function OpenFlow({ stored, catalogue }: { stored: Flow; catalogue: Catalogue }) {
  const [editor] = useState(() => createEditor(stored, catalogue));
  const [repairs, setRepairs] = useState(editor.repairs);
  useAutosave(editor);
  return (
    <EditorContext value={editor}>
      <ReactFlowProvider>
        <div className={classes.page}>
          <EditorBar workspace={stored.workspace} />
          <SaveBanner />
          <FollowRuns />
          {editor.canEdit && <EditorFileDrop />}
          {repairs.length > 0 && (
            <Alert
              color="yellow"
              radius={0}
              py={8}
              flex="none"
              withCloseButton
              closeButtonLabel="Dismiss"
              onClose={() => setRepairs([])}
            >
              This flow could not be drawn as it was. {repairs.join(" ")}
            </Alert>
          )}
          <div className={classes.columns}>
            <div className={classes.work}>
              <div className={classes.columns}>
                {editor.canEdit && <Palette />}
                <Canvas />
              </div>
              <TrialDock />
            </div>
            <SettingsPanel />
          </div>
        </div>
      </ReactFlowProvider>
    </EditorContext>
  );
}

export function EditorPage() {
  const { flowId = "" } = useParams();
  const catalogue = useKinds();
  // Fetched once for each visit: from then on the editor holds the document, and a cached copy would be stale.
  const flow = useQuery({
    queryKey: ["draft", flowId],
    queryFn: () => getFlow(flowId),
    staleTime: "static",
    gcTime: 0,
  });
  if (flow.data && catalogue.data)
    return <OpenFlow key={flowId} stored={flow.data} catalogue={catalogue.data} />;
  const retry = () => [flow, catalogue].map((query) => query.refetch());
  return <UnloadedPage error={flow.error ?? catalogue.error} onRetry={retry} />;
}
