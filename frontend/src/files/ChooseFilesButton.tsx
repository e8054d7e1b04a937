import { Button, type ButtonProps, FileButton } from "@mantine/core";
import { useRef } from "react";

export function ChooseFilesButton({
  onFiles,
  ...button
}: ButtonProps & { onFiles: (files: File[]) => void }) {
  const forget = useRef<() => void>(null);
  const choose = (files: File[]) => {
    if (files.length) onFiles(files);
    // Otherwise choosing the same file again, once mended, would not count as a change.
    forget.current?.();
  };
  return (
    <FileButton multiple resetRef={forget} onChange={choose}>
      {(props) => <Button {...props} {...button} />}
    </FileButton>
  );
}
