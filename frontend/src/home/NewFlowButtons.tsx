import { Button } from "@mantine/core";
import { Plus, Upload } from "lucide-react";
import { useNavigate } from "react-router";
import { createFlow } from "../api/flows";
import { useAction } from "../api/useAction";
import type { useImport } from "../flows/useImport";
import { notifyError } from "../ui/notifyError";
import { BLANK_FLOW } from "./newFlows";
import { useWorkspace } from "./useWorkspace";

export function NewFlowButtons({ importing }: { importing: ReturnType<typeof useImport> }) {
  const navigate = useNavigate();
  const workspace = useWorkspace();
  const create = useAction({
    mutationFn: () => createFlow(BLANK_FLOW, workspace.id),
    onSuccess: (flow) => navigate(`/flows/${flow.id}`),
    onError: notifyError,
  });
  return (
    <>
      <Button
        variant="default"
        leftSection={<Upload size={15} />}
        loading={importing.isPending}
        onClick={importing.choose}
      >
        Import
      </Button>
      <Button
        variant="default"
        leftSection={<Plus size={15} />}
        loading={create.isPending || create.isSuccess}
        onClick={() => create.mutate()}
      >
        New flow
      </Button>
    </>
  );
}
