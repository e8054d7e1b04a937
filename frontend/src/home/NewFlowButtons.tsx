import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Plus, Upload } from "lucide-react";
import { useNavigate } from "react-router";
import { createFlow } from "../api/flows";
import type { useImport } from "../flows/useImport";
import { notifyError } from "../ui/notifyError";
import { BLANK_FLOW } from "./newFlows";
import { useWorkspace } from "./useWorkspace";

export function NewFlowButtons({ importing }: { importing: ReturnType<typeof useImport> }) {
  const navigate = useNavigate();
  const workspace = useWorkspace();
  const create = useMutation({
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
        loading={create.isPending}
        onClick={() => create.mutate()}
      >
        New flow
      </Button>
    </>
  );
}
