import { lazy, useRef } from "react";
import { useNavigate } from "react-router";
import { createFlow } from "../api/flows";
import { useAction } from "../api/useAction";
import { ErrorNotice } from "../ui/ErrorNotice";
import { OnDemand } from "../ui/OnDemand";
import { readFlowFile } from "./flowFiles";

const Dialog = lazy(async () => ({ default: (await import("../ui/Dialog")).Dialog }));

/** Stores a file as a new flow and opens it. Render `parts`: the file chooser, and why a file was refused. */
export function useImport(workspace: number | undefined) {
  const navigate = useNavigate();
  const { mutate, error, reset, isPending } = useAction({
    mutationFn: async (file: File) => createFlow(await readFlowFile(file), workspace),
    onSuccess: (flow) => navigate(`/flows/${flow.id}`),
  });
  const chooser = useRef<HTMLInputElement>(null);
  const parts = (
    <>
      <input
        ref={chooser}
        type="file"
        accept=".json,application/json"
        hidden
        onChange={({ target }) => {
          const [file] = target.files ?? [];
          if (file) mutate(file);
          // Otherwise choosing the same file again, once fixed, would not count as a change.
          target.value = "";
        }}
      />
      {error && (
        <OnDemand>
          <Dialog onClose={reset} title="Nothing was imported">
            <ErrorNotice error={error} />
          </Dialog>
        </OnDemand>
      )}
    </>
  );
  return { choose: () => chooser.current?.click(), importFile: mutate, isPending, parts };
}
