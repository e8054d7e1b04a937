import { lazy, type ReactNode, useState } from "react";
import { OnDemand } from "../../ui/OnDemand";

const AttachDialog = lazy(() => import("./AttachDialog"));

/** What to call with files, and the dialog that then previews and attaches them. */
export function useAttaching(input?: string): [(files: File[]) => void, ReactNode] {
  const [files, setFiles] = useState<File[]>();
  return [
    setFiles,
    files && (
      <OnDemand>
        <AttachDialog files={files} input={input} onClose={() => setFiles(undefined)} />
      </OnDemand>
    ),
  ];
}
