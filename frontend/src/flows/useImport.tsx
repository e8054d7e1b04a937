import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { useNavigate } from "react-router";
import { createFlow } from "../api/flows";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/ErrorNotice";
import { readFlowFile } from "./flowFiles";

/** Stores a file as a new flow and opens it. Render `parts`: the file chooser, and why a file was refused. */
export function useImport(workspace: number | undefined) {
  const navigate = useNavigate();
  const { mutate, error, reset, isPending } = useMutation({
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
          // Otherwise choosing the same file again, once mended, would not count as a change.
          target.value = "";
        }}
      />
      {error && (
        <Dialog onClose={reset} title="Nothing was imported">
          <ErrorNotice error={error} />
        </Dialog>
      )}
    </>
  );
  return { choose: () => chooser.current?.click(), importFile: mutate, isPending, parts };
}
