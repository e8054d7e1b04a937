import { UnstyledButton } from "@mantine/core";
import { FileImage, FileText } from "lucide-react";
import { lazy, use, useState } from "react";
import { formatBytes } from "../ui/format";
import { OnDemand } from "../ui/OnDemand";
import { BesideContext } from "./contexts";
import classes from "./FileChip.module.css";
import { type FileValue, pageOf, titleOf, typeOf } from "./file";

const FileDialog = lazy(async () => ({ default: (await import("./DocumentDialog")).FileDialog }));

/** A file by its name. A click shows it: beside the chip if a viewer stands there, or else in a dialog. */
export function FileChip({ file }: { file: FileValue }) {
  const showBeside = use(BesideContext);
  const [isOpen, setOpen] = useState(false);
  const Icon = typeOf(file).startsWith("image/") ? FileImage : FileText;
  return (
    <>
      <UnstyledButton
        className={classes.chip}
        title={titleOf(file)}
        onClick={() => setOpen(!showBeside(file))}
      >
        <Icon size={14} aria-hidden />
        <span className={classes.name}>{titleOf(file)}</span>
        {typeof file.size === "number" && pageOf(file) === undefined && (
          <span className={classes.size}>{formatBytes(file.size)}</span>
        )}
      </UnstyledButton>
      {isOpen && (
        <OnDemand>
          <FileDialog file={file} onClose={() => setOpen(false)} />
        </OnDemand>
      )}
    </>
  );
}
