import { Button, type ButtonProps, Tooltip } from "@mantine/core";
import { Gauge, Play } from "lucide-react";
import { lazy, useState } from "react";
import { getRemaining, resumeRun } from "../../api/runs";
import type { Run, Schemas } from "../../api/types";
import { allSaved } from "../../corrections/pending";
import { isCapped, needsAsking } from "../../execution/starting/estimates";
import { notifyError } from "../../ui/ErrorNotice";
import { OnDemand } from "../../ui/OnDemand";
import { useRunAction } from "./useRunAction";

const ResumeDialog = lazy(() => import("./ResumeDialog"));
const RetryDialog = lazy(() => import("../retry/RetryDialog"));

/** One click resumes a run that has no cap, no edited items, little left to do, and nothing to send. */
export function ResumeButton({ run, ...button }: ButtonProps & { run: Run }) {
  const [rest, setRest] = useState<Schemas["Remaining"]>();
  const [isRetrying, setRetrying] = useState(false);
  const resume = useRunAction(run.id, async (id, withCap: boolean) => {
    await allSaved();
    const left = await getRemaining(id);
    if (withCap || left.waiting_edits > 0 || isCapped(left) || needsAsking(left)) setRest(left);
    else await resumeRun(id, {});
  });
  const does = (withCap: boolean) => ({
    ...button,
    loading: resume.isPending && resume.variables === withCap,
    onClick: () => resume.mutate(withCap, { onError: notifyError }),
  });
  return (
    <>
      <Button.Group>
        <Button {...does(false)} leftSection={<Play size={15} />}>
          Resume
        </Button>
        <Tooltip label="Set a cap first">
          <Button {...does(true)} px={8} ml={1} aria-label="Set a cap first">
            <Gauge size={15} />
          </Button>
        </Tooltip>
      </Button.Group>
      <OnDemand>
        {rest && (
          <ResumeDialog
            run={run}
            rest={rest}
            onRetry={() => {
              setRest(undefined);
              setRetrying(true);
            }}
            onClose={() => setRest(undefined)}
          />
        )}
        {isRetrying && <RetryDialog run={run} onClose={() => setRetrying(false)} />}
      </OnDemand>
    </>
  );
}
