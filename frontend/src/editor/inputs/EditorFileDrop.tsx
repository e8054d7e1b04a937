import { FileDrop } from "../../files/FileDrop";
import { useAttaching } from "./useAttaching";

export function EditorFileDrop() {
  const [offer, dialog] = useAttaching();
  return (
    <>
      <FileDrop label="Drop to attach to this flow" onFiles={offer} />
      {dialog}
    </>
  );
}
