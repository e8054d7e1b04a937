import type { ReactNode } from "react";
import { Dialog } from "../ui/Dialog";
import { Beside } from "./Beside";
import { DocumentViewer } from "./DocumentViewer";
import type { FileValue } from "./file";

const FILLING = { display: "flex", flexDirection: "column", gap: 8, height: "calc(90dvh - 80px)" } as const;

/** One file, as large as the window allows. */
export function FileDialog({ file, onClose }: { file: FileValue; onClose: () => void }) {
  return (
    <Dialog title="File" size={1000} onClose={onClose}>
      <div style={FILLING}>
        <DocumentViewer file={file} />
      </div>
    </Dialog>
  );
}

interface Props {
  title: string;
  files: FileValue[];
  /** Above both the files and the children. */
  controls: ReactNode;
  children: ReactNode;
  onClose: () => void;
}

export function BesideDialog({ title, files, controls, children, onClose }: Props) {
  return (
    <Dialog title={title} size={1500} onClose={onClose}>
      <div style={FILLING}>
        {controls}
        <Beside files={files}>{children}</Beside>
      </div>
    </Dialog>
  );
}
