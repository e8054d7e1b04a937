import { NativeSelect, Text } from "@mantine/core";
import { type ReactNode, useRef, useState } from "react";
import { formatCount } from "../ui/format";
import classes from "./Beside.module.css";
import { BesideContext } from "./contexts";
import { DocumentViewer } from "./DocumentViewer";
import { type FileValue, keyOf, titleOf } from "./file";

/**
 * One of the files, and beside it what is to be checked against it. Where that leaves too little room, the file
 * stands above. With files, it fills its parent's height. Without any, it is only its children.
 */
export function Beside({ files, children }: { files: FileValue[]; children: ReactNode }) {
  const [wanted, setWanted] = useState<string>();
  const pane = useRef<HTMLDivElement>(null);
  const file = files.find((each) => keyOf(each) === wanted) ?? files[0];
  const show = (other: FileValue) => {
    if (!files.some((each) => keyOf(each) === keyOf(other))) return false;
    setWanted(keyOf(other));
    pane.current?.scrollIntoView({ block: "nearest" });
    return true;
  };
  return (
    <div className={file && classes.frame}>
      <div className={file && classes.columns}>
        {file && (
          <div ref={pane} className={classes.document}>
            {files.length > 1 && (
              <div className={classes.picker}>
                <Text size="xs" c="dimmed">
                  {formatCount(files.length)} files
                </Text>
                <NativeSelect
                  aria-label="File"
                  size="xs"
                  value={files.indexOf(file)}
                  data={files.map((each, index) => ({ value: String(index), label: titleOf(each) }))}
                  onChange={({ target }) => show(files[Number(target.value)] ?? file)}
                  // The arrows choose a file here, and must not also step to another item or question.
                  onKeyDown={(event) => event.key !== "Escape" && event.stopPropagation()}
                />
              </div>
            )}
            <DocumentViewer file={file} />
          </div>
        )}
        <div className={file && classes.results} tabIndex={file && 0}>
          <BesideContext value={show}>{children}</BesideContext>
        </div>
      </div>
    </div>
  );
}
