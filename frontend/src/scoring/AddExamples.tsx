import { Button } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useQueryClient } from "@tanstack/react-query";
import { GraduationCap } from "lucide-react";
import type { Json } from "../api/json";
import { addExamples } from "../api/scores";
import { useAction } from "../api/useAction";
import { notifyError } from "../ui/ErrorNotice";
import { formatCount, formatPlural } from "../ui/format";

interface Props {
  run: { id: string; flow: string };
  loop: string;
  indexes: number[];
  /** The outer items, for the rows of an inner loop. */
  parent?: number[];
  /** By default the Model step behind the result that is scored. */
  node?: string;
  onDone?: () => void;
  /** In an open editor, which makes the edit itself so that it can be undone. The server then saves nothing. */
  draft?: { document: () => unknown; apply: (node: string, examples: Json) => void };
}

function describeAddition(added: number, total: number, node: string): string {
  if (added === 0) return `The step “${node}” has these examples already.`;
  const now = total > added ? `, which now has ${formatCount(total)}` : "";
  return `Added ${formatPlural(added, "example")} to the step “${node}”${now}. From the next run on, every row is asked again with them, and they are left out of the score.`;
}

export function AddExamples({ run, loop, indexes, parent, node, onDone, draft }: Props) {
  const queryClient = useQueryClient();
  const adding = useAction({
    mutationFn: () =>
      addExamples(run.flow, { run: run.id, loop, node, indexes, parent, document: draft?.document() }),
    onSuccess: ({ node: step, examples, added }) => {
      if (draft) draft.apply(step, examples as Json);
      else queryClient.invalidateQueries({ queryKey: ["flows", run.flow] });
      notifications.show({ message: describeAddition(added, examples.length, step), autoClose: 8000 });
      onDone?.();
    },
    onError: notifyError,
  });
  return (
    <Button
      variant="default"
      size="compact-sm"
      leftSection={<GraduationCap size={14} />}
      disabled={indexes.length === 0}
      loading={adding.isPending}
      onClick={() => adding.mutate()}
    >
      Add as examples
    </Button>
  );
}
