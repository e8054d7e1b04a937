import { Button, type ButtonProps } from "@mantine/core";
import { lazy, useState } from "react";
import type { Run } from "../../api/types";
import { OnDemand } from "../../ui/OnDemand";
import { hasEnded } from "../progress";

const RetryDialog = lazy(() => import("./RetryDialog"));

/** A child run is retried through its parent for as long as it is unfinished. */
export function canRetry({ can_edit, status, parent }: Run): boolean {
  return can_edit && (hasEnded(status) || (parent === null && (status === "paused" || status === "waiting")));
}

export function retryLabel(run: Run): string {
  return run.trial ? "Run the rest" : "Retry";
}

export function RetryButton({ run, ...button }: ButtonProps & { run: Run }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {isOpen && (
        <OnDemand>
          <RetryDialog run={run} onClose={() => setOpen(false)} />
        </OnDemand>
      )}
    </>
  );
}
