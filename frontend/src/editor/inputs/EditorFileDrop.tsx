import { lazy, type ReactNode, useState } from "react";
import { FileDrop } from "../../files/FileDrop";
import { OnDemand } from "../../ui/OnDemand";
import type { Linking } from "./attach";

const AttachDialog = lazy(() => import("./AttachDialog"));

/** What to call with files, and the dialog that then previews and attaches them. */
export function useAttaching(input?: string, link?: Linking): [(files: File[]) => void, ReactNode] {
  const [files, setFiles] = useState<File[]>();
  return [
    setFiles,
    files && (
      <OnDemand>
        <AttachDialog files={files} input={input} link={link} onClose={() => setFiles(undefined)} />
      </OnDemand>
    ),
  ];
}

export function EditorFileDrop() {
  const [offer, dialog] = useAttaching();
  return (
    <>
      <FileDrop label="Drop to attach to this flow" onFiles={offer} />
      {dialog}
    </>
  );
}
