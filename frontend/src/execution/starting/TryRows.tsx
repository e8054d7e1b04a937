import { Button } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { useNavigate } from "react-router";
import { putSample } from "../../api/trials";
import type { Run } from "../../api/types";
import { useAction } from "../../api/useAction";
import { notifyError } from "../../ui/ErrorNotice";

interface Props {
  run: Pick<Run, "id" | "flow">;
  /** An outermost loop of that run. */
  loop: string;
  indexes: number[];
  /** For the editor, to start the trial. From elsewhere the editor is opened, and starts it. */
  onChosen?: () => void;
}

/** Makes those rows the flow's sample, and tries them. */
export function TryRows({ run, loop, indexes, onChosen }: Props) {
  const [navigate, queries] = [useNavigate(), useQueryClient()];
  const choose = useAction({
    mutationFn: async () => {
      await putSample(run.flow, { kind: "picked", run: run.id, loop, indexes });
      await queries.invalidateQueries({ queryKey: ["sample"] });
    },
    onSuccess: () =>
      onChosen ? onChosen() : navigate(`/flows/${run.flow}`, { state: { startsTrial: true } }),
    onError: notifyError,
  });
  return (
    <Button
      size="compact-sm"
      variant="default"
      leftSection={<FlaskConical size={14} />}
      loading={choose.isPending}
      onClick={() => choose.mutate()}
    >
      {indexes.length === 1 ? "Try this row" : "Try these rows"}
    </Button>
  );
}
