import { Button, FileButton } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Plus, Upload } from "lucide-react";
import { useRef } from "react";
import { useNavigate } from "react-router";
import { createFlow } from "../api/flows";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/ErrorNotice";
import { BLANK_FLOW, readFlowFile } from "./flowDocuments";

export function NewFlowButtons() {
  const navigate = useNavigate();
  const forgetFile = useRef<() => void>(null);
  const create = useMutation({
    mutationFn: async (file?: File) => createFlow(file ? await readFlowFile(file) : BLANK_FLOW),
    onSuccess: (flow) => navigate(`/flows/${flow.id}`),
    // Otherwise choosing the same file again, once mended, would not count as a change.
    onError: () => forgetFile.current?.(),
  });
  const importing = create.variables !== undefined;
  return (
    <>
      <FileButton
        accept=".json,application/json"
        resetRef={forgetFile}
        onChange={(file) => file && create.mutate(file)}
      >
        {(props) => (
          <Button
            {...props}
            variant="default"
            leftSection={<Upload size={15} />}
            loading={create.isPending && importing}
          >
            Import
          </Button>
        )}
      </FileButton>
      <Button
        leftSection={<Plus size={15} />}
        loading={create.isPending && !importing}
        onClick={() => create.mutate(undefined)}
      >
        New flow
      </Button>
      {create.error && (
        <Dialog onClose={create.reset} title={importing ? "Nothing was imported" : "No flow was created"}>
          <ErrorNotice error={create.error} />
        </Dialog>
      )}
    </>
  );
}
